import type { TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";
import { rate } from "../../shared/text.ts";
import { axisTop, runs, ticks, trace } from "./plot.ts";
import { lengthInSeconds, stepsPast, timeIn, unknown, type Figures, type Line, type Report } from "./report.ts";

export interface Series {
  label: string;
  /** A class that sets its colour. */
  ink: "main" | "faint" | "warm";
  filled?: boolean;
  value: (figures: Figures) => number | null;
}

interface PlotProps {
  report: Report;
  line: Line;
  series: Series[];
  percent?: boolean;
}

function topOf({ line, series, percent }: PlotProps): number {
  if (percent) return 100;
  return axisTop(Math.max(...series.flatMap(({ value }) => line.steps.map((step) => (step && value(step)) ?? 0))));
}

/** A line's steps without axes. It is SVG, so that it fits any paper and prints sharp. */
export function Plot(props: PlotProps) {
  const { report, line, series } = props;
  const width = (100 * report.step_seconds) / lengthInSeconds(report.event);
  const past = stepsPast(report);
  const shade = (name: string) => (run: [number, number]) => (
    <span key={run[0]} class={name} style={{ left: `${run[0] * width}%`, right: `${Math.max(100 - run[1] * width, 0)}%` }} />
  );
  const top = topOf(props);
  return (
    <div class="plot" aria-hidden="true">
      {runs(line.steps, (step, i) => !step && i + 1 < past).map(shade("plot-gap"))}
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        {series.map(({ label, ink, filled, value }) => {
          const values = line.steps.map((step) => step && value(step));
          const paths = trace(values, width, top);
          return (
            <g key={label} class={`ink-${ink}`}>
              {filled && <path class="plot-area" d={paths.area} />}
              <path class="plot-line" d={paths.line} />
            </g>
          );
        })}
      </svg>
      {line === report.total && runs(report.partial, Boolean).map(shade("plot-partial"))}
    </div>
  );
}

/** A plot with a title, axes and a key, which gives the figures under the pointer. */
export function Chart(props: PlotProps & { title: string }) {
  const { title, report, line, series, percent } = props;
  const [pointed, setPointed] = useState<number>();
  const [start, seconds, top] = [Date.parse(report.event.start), lengthInSeconds(report.event), topOf(props)];
  const left = (time: number) => ({ left: `${(time - start) / seconds / 10}%` });
  const unit = percent ? "%" : "";

  function point({ currentTarget, clientX }: TargetedPointerEvent<HTMLElement>) {
    const box = currentTarget.getBoundingClientRect();
    const step = Math.floor((((clientX - box.left) / box.width) * seconds) / report.step_seconds);
    setPointed(Math.min(Math.max(step, 0), line.steps.length - 1));
  }
  const step = pointed === undefined ? undefined : line.steps[pointed];
  const at = start + (pointed ?? 0) * report.step_seconds * 1000;
  const reading = (value: number | null) => (value === null ? unknown : rate(value) + unit);

  return (
    <section class="card padded report-chart" aria-label={title}>
      <header class="row">
        <h2>{title}</h2>
        <p class="row push muted small plot-key">
          {step !== undefined && <time>{timeIn(report.event, at) + (step ? "" : ": not analysed")}</time>}
          {series.map(({ label, ink, value }) => (
            <span key={label} class={`ink-${ink}`}>
              {label} {step && <b>{reading(value(step))}</b>}
            </span>
          ))}
        </p>
      </header>
      <div class="plot-frame" onPointerMove={point} onPointerDown={point} onPointerLeave={() => setPointed(undefined)}>
        {[top, top / 2, 0].map((value) => (
          <span key={value} class="plot-level" style={{ bottom: `${(100 * value) / top}%` }} data-label={value.toLocaleString() + unit} />
        ))}
        <Plot {...props} />
        {ticks(report.event).map((time) => (
          <time key={time} class="plot-tick" style={left(time)}>
            {timeIn(report.event, time)}
          </time>
        ))}
        {step !== undefined && <span class="plot-cursor" style={left(at + report.step_seconds * 500)} />}
      </div>
    </section>
  );
}
