import type { Face } from "./captions.ts";

/** What was read from a face. docs/attributes.md defines each. Angles are in degrees. */
export interface Attributes {
  yaw: number;
  pitch: number;
  roll: number;
  smile: number;
  eyes_open: number;
  blink: boolean;
  gaze?: [number, number];
  clarity: number;
}

/** A face's attributes, if they are worth showing: those of a smeared or covered face are too rough. */
export function attributesOf(face: Face & Partial<Attributes>): Attributes | undefined {
  return (face.clarity ?? 0) >= 0.5 ? (face as Face & Attributes) : undefined;
}

/** A blink is marked in a single frame, which is too brief to read. */
const blinkShownMs = 600;

/** Puts faces' expressions into words, for one screen. */
export class Narrator {
  readonly #blinkedAt = new Map<number, number>();

  words(track: number, { smile, eyes_open, blink }: Attributes, now: number): string[] {
    if (blink) this.#blinkedAt.set(track, now);
    for (const [other, at] of this.#blinkedAt) if (now - at > blinkShownMs) this.#blinkedAt.delete(other);
    const words = smile >= 0.5 ? ["smiling"] : [];
    if (eyes_open < 0.5) words.push("eyes shut");
    else if (this.#blinkedAt.has(track)) words.push("blink");
    return words;
  }
}

/** Which way the head is turned, largest turn first. Small angles are within the error, and are left out. */
export function poseInWords({ yaw, pitch, roll }: Attributes): string[] {
  const angles: [number, string][] = [
    [yaw, yaw < 0 ? "left" : "right"],
    [pitch, pitch < 0 ? "down" : "up"],
    [roll, "tilt"],
  ];
  return angles
    .filter(([degrees]) => Math.abs(degrees) >= 10)
    .toSorted(([a], [b]) => Math.abs(b) - Math.abs(a))
    .map(([degrees, way]) => `${Math.round(Math.abs(degrees))}° ${way}`);
}

const radians = (degrees: number): number => (degrees * Math.PI) / 180;

/** Draws, in the current stroke style, a little face that turns, smiles and shuts its eyes as the real one does. */
export function drawLikeness(context: CanvasRenderingContext2D, face: Attributes, x: number, y: number, radius: number): void {
  context.save();
  context.translate(x, y);
  context.rotate(radians(face.roll));
  context.scale(radius, radius);
  context.lineCap = "round";
  context.lineWidth = 0.17;
  context.beginPath();
  context.arc(0, 0, 1, 0, 2 * Math.PI);
  context.stroke();

  context.translate(0.55 * Math.sin(radians(face.yaw)), -0.55 * Math.sin(radians(face.pitch)));
  context.scale(Math.max(Math.cos(radians(face.yaw)), 0.5), 1);
  context.beginPath();
  const [across, down] = face.eyes_open >= 0.5 ? [0, 0.1] : [0.14, 0];
  for (const eye of [-0.36, 0.36]) {
    context.moveTo(eye - across, -0.25 - down);
    context.lineTo(eye + across, -0.25 + down);
  }
  const curve = face.smile >= 0.5 ? 0.45 : 0;
  context.moveTo(-0.4, 0.4 - curve / 3);
  context.quadraticCurveTo(0, 0.4 + curve * 0.8, 0.4, 0.4 - curve / 3);
  context.stroke();
  context.restore();
}

/** Traces an arrow along the line of sight, or nothing for a face that looks about at the camera. */
export function traceGaze(context: CanvasRenderingContext2D, [yaw, pitch]: [number, number], x: number, y: number, reach: number): void {
  const dx = Math.sin(radians(yaw)) * Math.cos(radians(pitch));
  const dy = -Math.sin(radians(pitch));
  context.beginPath();
  if (Math.hypot(dx, dy) < Math.sin(radians(12))) return;
  const [tipX, tipY, heading] = [x + dx * reach, y + dy * reach, Math.atan2(dy, dx)];
  context.moveTo(x, y);
  context.lineTo(tipX, tipY);
  for (const barb of [heading - 0.5, heading + 0.5]) {
    context.moveTo(tipX, tipY);
    context.lineTo(tipX - (Math.cos(barb) * reach) / 10, tipY - (Math.sin(barb) * reach) / 10);
  }
}
