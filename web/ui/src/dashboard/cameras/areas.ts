import type { Area } from "../types.ts";

export type Point = [x: number, y: number];

/** A smaller drag is a slip of the hand. */
const leastSide = 0.01;

/** The area between two corners, cut to the picture, in whole thousandths that cover them both. */
export function areaBetween(a: Point, b: Point): Area | undefined {
  const span = (axis: 0 | 1) => {
    const from = Math.max(Math.floor(Math.min(a[axis], b[axis]) * 1000), 0);
    const to = Math.min(Math.ceil(Math.max(a[axis], b[axis]) * 1000), 1000);
    return [from / 1000, (to - from) / 1000] as const;
  };
  const [[x, width], [y, height]] = [span(0), span(1)];
  return Math.min(width, height) < leastSide ? undefined : [x, y, width, height];
}

/** Moves an area, or its far corner, and keeps it whole and within the picture. */
export function nudged([x, y, width, height]: Area, [dx, dy]: Point, resize: boolean): Area {
  if (resize) return [x, y, within(width + dx, leastSide, 1 - x), within(height + dy, leastSide, 1 - y)];
  return [within(x + dx, 0, 1 - width), within(y + dy, 0, 1 - height), width, height];
}

function within(value: number, least: number, most: number): number {
  return Math.round(Math.min(Math.max(value, least), most) * 1000) / 1000;
}
