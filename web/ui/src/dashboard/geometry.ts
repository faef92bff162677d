import type { Topology } from "./types.ts";

/** Points in a 100 by 100 box. The scale starts at zero, so that a steady rate looks steady. */
export function sparkline(values: number[]): string {
  const series = values.length > 1 ? values : [values[0] ?? 0, values[0] ?? 0];
  const top = Math.max(...series, 1) * 1.25;
  const point = (value: number, index: number) => [(index / (series.length - 1)) * 100, 100 - (value / top) * 100];
  return series.map((value, index) => point(value, index).map((n) => Number(n.toFixed(1)))).join(" ");
}

/**
 * Lays a topology out along a line, with x as a percentage. An edge to the next component runs on
 * that line, which is lane 0; any other gets a lane of its own above it.
 */
export function layOut({ components, edges }: Topology) {
  const position = (name: string) => components.findIndex((component) => component.name === name);
  const x = (name: string) => ((position(name) + 0.5) / components.length) * 100;
  let lanes = 0;
  const placed = edges.map((edge) => ({
    ...edge,
    x1: x(edge.from),
    x2: x(edge.to),
    lane: position(edge.to) === position(edge.from) + 1 ? 0 : ++lanes,
  }));
  return { components: components.map((component) => ({ ...component, x: x(component.name) })), edges: placed, lanes };
}
