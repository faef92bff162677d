import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, rate } from "../../shared/text.ts";
import { box, draw, labelBox, type Shape } from "./layout.ts";
import type { Component, Graph } from "./types.ts";

/** From here on a bolt is close to holding its topology up. */
const nearlyFull = 0.8;

function useWidth() {
  const elementRef = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    // A new width changes the height, which an observer may not do in its own frame.
    const observer = new ResizeObserver(([entry]) => requestAnimationFrame(() => setWidth(entry?.contentRect.width ?? 0)));
    if (elementRef.current) observer.observe(elementRef.current);
    return () => observer.disconnect();
  }, []);
  return { elementRef, width };
}

function centred(centre: { x: number; y: number } | undefined, { width, height }: typeof box) {
  const { x = 0, y = 0 } = centre ?? {};
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function Diagram({ graph }: { graph: Graph }) {
  const { elementRef, width: room } = useWidth();
  const shape = JSON.stringify({
    components: graph.components.map(({ name }) => name),
    edges: graph.edges.map(({ from, to }) => ({ from, to })),
  } satisfies Shape);
  const drawing = useMemo(() => draw(JSON.parse(shape), room), [shape, room]);
  // It shrinks a little to fit, and past that it scrolls.
  const scale = Math.min(1, Math.max(room / drawing.width, 0.75));
  return (
    <div ref={elementRef} class="diagram">
      <svg width={drawing.width * scale} height={drawing.height * scale} viewBox={`0 0 ${drawing.width} ${drawing.height}`}>
        <marker id="arrow" viewBox="0 0 8 8" refX={8} refY={4} markerWidth={6} markerHeight={6} orient="auto">
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {graph.edges.map(({ from, to, stream, grouping, rate: perSecond }, index) => {
          const { points = [], label } = drawing.edges[index] ?? {};
          return (
            <g key={`${from} ${stream} ${to} ${grouping}`} class={perSecond > 0 ? "stream flowing" : "stream"}>
              <title>{`${from} to ${to}, ${stream || "default"} stream`}</title>
              <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} marker-end="url(#arrow)" />
              <foreignObject {...centred(label, labelBox)}>
                <p>
                  <span>
                    {stream && `${stream} · `}
                    <b>{rate(perSecond)}/s</b>
                  </span>
                  <span>{grouping}</span>
                </p>
              </foreignObject>
            </g>
          );
        })}
        {graph.components.map((component, index) => (
          <foreignObject key={component.name} {...centred(drawing.components[index], box)}>
            <Tile component={component} />
          </foreignObject>
        ))}
      </svg>
    </div>
  );
}

export function milliseconds(value: number): string {
  return `${value.toFixed(value < 10 ? 2 : 0)} ms`;
}

function Tile({ component }: { component: Component }) {
  const { name, spout, home, tasks, latency_ms, capacity, errors } = component;
  return (
    <div class={`tile${spout ? " spout" : ""}${errors > 0 ? " bad" : ""}`}>
      <b title={name}>{name}</b>
      <span>
        {spout ? "Spout" : "Bolt"} · {home ? "appliance" : count(tasks, "task")}
      </span>
      <span>
        {milliseconds(latency_ms)}
        {errors > 0 && <em> · {count(errors, "error")}</em>}
      </span>
      {!spout && <progress class={capacity >= nearlyFull ? "warn" : undefined} value={capacity} aria-label="Capacity" />}
    </div>
  );
}
