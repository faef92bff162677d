// A report as the API gives it, and how its figures are worded. pipeline/record/audience documents each field.

import { duration, rate } from "../../shared/text.ts";

export interface AudienceEvent {
  id: string;
  name: string;
  start: string;
  end: string;
  time_zone: string;
}

export interface Figures {
  analysed_seconds: number;
  faces: number;
  peak: number;
  arrivals: number;
  dwell_seconds?: number;
  read_percent: number | null;
  facing_percent: number | null;
  smiling_percent: number | null;
}

export interface Line {
  camera: string;
  zone: string;
  demo?: boolean;
  summary: Figures | null;
  steps: (Figures | null)[];
}

export interface Moment {
  kind: "faces" | "facing" | "smiling";
  camera: string;
  at: string;
  faces: number;
  of: number;
  video: boolean;
}

export interface Report {
  event: AudienceEvent;
  step_seconds: number;
  total: Line;
  partial: boolean[];
  lines: Line[];
  moments: Moment[];
}

export const audienceLink = "#/audience";

export function reportLink(event: string): string {
  return `${audienceLink}/${encodeURIComponent(event)}`;
}

export const unknown = "–";

const share = (percent: number | null) => (percent === null ? unknown : `${Math.round(percent)}%`);

/** The figures that every table and tile shows, in order. */
export const measures: { label: string; hint: string; text: (figures: Figures) => string }[] = [
  { label: "Peak", hint: "faces in view at once", text: (f) => f.peak.toLocaleString() },
  { label: "Average", hint: "faces in view", text: (f) => rate(f.faces) },
  { label: "Arrivals", hint: "faces that came into view", text: (f) => f.arrivals.toLocaleString() },
  { label: "Dwell time", hint: "in view, on average", text: (f) => (f.dwell_seconds ? duration(f.dwell_seconds) : unknown) },
  { label: "Facing", hint: "the camera, of faces read", text: (f) => share(f.facing_percent) },
  { label: "Smiling", hint: "of faces read", text: (f) => share(f.smiling_percent) },
];

export function inZone(event: AudienceEvent, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat(undefined, { timeZone: event.time_zone, hourCycle: "h23", ...options });
}

export function dates(event: AudienceEvent): string {
  const format = inZone(event, { dateStyle: "long", timeStyle: "short" });
  return `${format.formatRange(new Date(event.start), new Date(event.end))} (${event.time_zone.replaceAll("_", " ")})`;
}

export function lengthInSeconds(event: AudienceEvent): number {
  return (Date.parse(event.end) - Date.parse(event.start)) / 1000;
}

export function stepsPast({ event, step_seconds }: Report): number {
  return (Date.now() - Date.parse(event.start)) / 1000 / step_seconds;
}

/** A time within an event, as exact as the event's length calls for. */
export function timeIn(event: AudienceEvent, time: number): string {
  const seconds = lengthInSeconds(event);
  return inZone(event, {
    ...(seconds > 5 * 86_400 ? { day: "numeric", month: "short" } : seconds > 86_400 && { weekday: "short" }),
    hour: "2-digit",
    minute: "2-digit",
    ...(seconds < 600 && { second: "2-digit" }),
  }).format(time);
}

/** What a clock in a time zone shows, as a datetime-local field takes it. */
export function wallTime(time: number, timeZone: string): string {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  return format.format(time).replace(" ", "T");
}
