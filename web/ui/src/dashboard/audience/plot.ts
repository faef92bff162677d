// The geometry of a chart, in a box of 100 by 100.

import { wallTime, type AudienceEvent } from "./report.ts";

/** The stretches of steps for which a test holds, each from its first up to the one after its last. */
export function runs<T>(steps: T[], holds: (step: T, index: number) => boolean): [from: number, to: number][] {
  const found: [number, number][] = [];
  steps.forEach((step, i) => {
    const last = found.at(-1);
    if (!holds(step, i)) return;
    if (last?.[1] === i) last[1]++;
    else found.push([i, i + 1]);
  });
  return found;
}

/** A line through the middle of each step, and the area under it. Both break where there is no value. */
export function trace(values: (number | null)[], stepWidth: number, top: number): { line: string; area: string } {
  const x = (step: number) => Math.min(step * stepWidth, 100).toFixed(2);
  const y = (step: number) => (100 - (100 * (values[step] ?? 0)) / top).toFixed(2);
  const pieces = runs(values, (value) => value !== null).map(([from, to]) => {
    const middles = Array.from({ length: to - from }, (_, i) => `L${x(from + i + 0.5)},${y(from + i)}`);
    const line = `M${x(from)},${y(from)}${middles.join("")}L${x(to)},${y(to - 1)}`;
    return { line, area: `${line}V100H${x(from)}Z` };
  });
  return { line: pieces.map(({ line }) => line).join(""), area: pieces.map(({ area }) => area).join("") };
}

/** A round top for an axis, whose half is a whole number too. */
export function axisTop(most: number): number {
  const unit = 10 ** Math.max(Math.floor(Math.log10(Math.max(most, 1) / 2)), 0);
  return unit * ([2, 4, 6, 8, 10, 12, 16].find((multiple) => multiple * unit >= most) ?? 20);
}

const tickSeconds = [10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800];
const week = 604_800;

/** Up to about six times that are round on the event's own clocks. */
export function ticks(event: AudienceEvent): number[] {
  const [start, end] = [Date.parse(event.start), Date.parse(event.end)];
  const every = 1000 * (tickSeconds.find((seconds) => end - start <= 6000 * seconds) ?? week);
  const offset = Date.parse(`${wallTime(start, event.time_zone)}Z`) - start;
  const first = Math.ceil((start + offset) / every) * every - offset;
  return Array.from({ length: Math.floor((end - first) / every) + 1 }, (_, i) => first + i * every);
}
