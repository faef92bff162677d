import type { Span } from "./types.ts";

export const recordingsLink = "#/recordings";

export function replayLink(camera: string, at?: number): string {
  return `${recordingsLink}/${encodeURIComponent(camera)}${at === undefined ? "" : `/${Math.round(at)}`}`;
}

/** The moment that a link to a camera's replay names, if it names one. */
export function momentOf(fragment: string): number | undefined {
  const digits = fragment.split("/")[3] ?? "";
  return /^\d{1,14}$/.test(digits) ? Number(digits) : undefined;
}

export function rangeQuery({ from, to }: Span): string {
  return `from=${new Date(from).toISOString()}&to=${new Date(to).toISOString()}`;
}

const shortestMs = 10_000;

/** Scales a view about a moment, within all that there is. Undefined stands for all of it, which then follows the recording. */
export function zoom(view: Span, all: Span, factor: number, centre: number): Span | undefined {
  const length = Math.max((view.to - view.from) * factor, shortestMs);
  if (length >= all.to - all.from) return undefined;
  const from = Math.min(Math.max(centre - length / 2, all.from), all.to - length);
  return { from, to: from + length };
}

/** A time as a datetime-local input has it, in whole seconds. */
export function localInput(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** An SVG path with a bar for each count, one unit wide, in a box that is one unit high. */
export function bars(counts: (number | null)[], peak: number): string {
  const floor = 0.05; // An empty room must not look like one that was not analysed.
  const top = (count: number) => ((1 - floor) * (1 - count / Math.max(peak, 1))).toFixed(3);
  return counts.map((count, x) => (count === null ? "" : `M${x} 1V${top(count)}h1V1z`)).join("");
}

export function byteSize(bytes: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 2), 4);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(value > 0 && value < 10 ? 1 : 0)} ${["MB", "GB", "TB"][power - 2]}`;
}

export function hours(count: number): string {
  return count < 1 ? `${Math.floor(count * 60)} min` : `${count.toFixed(count < 10 ? 1 : 0)} hours`;
}
