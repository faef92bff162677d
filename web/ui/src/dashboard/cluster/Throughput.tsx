import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { count, rate } from "../../shared/text.ts";
import type { Sample } from "../types.ts";
import { fpsBySize } from "./summaries.ts";

/** Frame rate and size over time, and then the one against the other. */
export function Throughput({ samples }: { samples: Sample[] }) {
  const sizes = fpsBySize(samples);
  const fastest = Math.max(...sizes.map(({ fps }) => fps), 1);
  return (
    <>
      <TimeChart samples={samples} />
      {sizes.length > 0 && (
        <figure class="by-size">
          <figcaption>Mean rate at each size, over the last five minutes</figcaption>
          <dl>
            {sizes.map(({ size, fps }) => (
              <div key={size}>
                <dt>{count(size, "node")}</dt>
                <dd>
                  <progress max={fastest} value={fps} aria-hidden="true" />
                  {rate(fps)} fps
                </dd>
              </div>
            ))}
          </dl>
        </figure>
      )}
    </>
  );
}

const sizeOf = ({ clientWidth: width, clientHeight: height }: Element) => ({ width, height });

function TimeChart({ samples }: { samples: Sample[] }) {
  const container = useRef<HTMLDivElement>(null);
  const chartRef = useRef<uPlot>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return undefined;
    const plot = new uPlot(chartOptions(sizeOf(element)), [], element);
    const observer = new ResizeObserver(() => plot.setSize(sizeOf(element)));
    observer.observe(element);
    chartRef.current = plot;
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, []);

  useEffect(() => {
    chartRef.current?.setData([
      samples.map(({ time }) => Date.parse(time) / 1000),
      samples.map(({ fps }) => fps),
      samples.map(({ input_fps }) => input_fps),
      samples.map(({ size }) => size),
    ]);
  }, [samples]);

  return (
    <figure class="chart">
      <div ref={container} />
      <figcaption class="legend">
        <span class="processed">Processed, fps</span>
        <span class="input">Input, fps</span>
        <span class="size">Busy nodes</span>
      </figcaption>
    </figure>
  );
}

/** A canvas cannot use CSS variables, so they are read at each redraw, which follows a change of theme. */
function themed(variable: string) {
  return () => getComputedStyle(document.documentElement).getPropertyValue(variable);
}

function chartOptions(size: { width: number; height: number }): uPlot.Options {
  const axis: uPlot.Axis = {
    font: "12px Inter, sans-serif",
    stroke: themed("--muted"),
    ticks: { show: false },
    grid: { show: false },
    size: 36,
  };
  const line: uPlot.Series = { width: 2, points: { show: false } };
  return {
    ...size,
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { range: (_plot, first, last) => [Math.min(first, last - 60), last] },
      y: { range: (_plot, _min, max) => [0, Math.max(max, 10) * 1.15] },
      nodes: { range: (_plot, _min, max) => [0, Math.max(max, 1) + 1] },
    },
    axes: [
      { ...axis, size: 26, space: 70, values: "{HH}:{mm}:{ss}" },
      { ...axis, grid: { stroke: themed("--line"), width: 1 } },
      { ...axis, size: 28, scale: "nodes", side: 1, stroke: themed("--good"), incrs: [1, 2, 5, 10, 20, 50, 100] },
    ],
    series: [
      {},
      { ...line, stroke: themed("--accent"), fill: themed("--accent-wash") },
      { ...line, stroke: themed("--muted"), width: 1, dash: [4, 4] },
      { ...line, stroke: themed("--good"), scale: "nodes", paths: uPlot.paths.stepped?.({ align: 1 }) },
    ],
  };
}
