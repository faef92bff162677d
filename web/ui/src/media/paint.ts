import { type Attributes, attributesOf, drawLikeness, Narrator, poseInWords, traceGaze } from "./attributes.ts";
import type { Caption, Face, Result } from "./captions.ts";

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  x: number;
  y: number;
}

export interface Picture extends Size {
  image: CanvasImageSource;
}

/** A face as it is drawn. */
interface Mark {
  track: number;
  colour: string;
  box: Rect;
  attributes: Attributes | undefined;
}

const narrators = new WeakMap<CanvasRenderingContext2D, Narrator>();

/** Bright enough for dark text, and unlike skin. A track keeps its colour. */
const colours = ["#3dfc9a", "#38d5ff", "#ffe14d", "#ff8ae2", "#b6a4ff", "#b4f53c"];
const ink = "#0b0e14";

/** Where object-fit: contain puts a picture, in whole pixels. */
export function contain(picture: Size, area: Size): Rect {
  const scale = Math.min(area.width / picture.width, area.height / picture.height);
  const width = Math.round(picture.width * scale);
  const height = Math.round(picture.height * scale);
  return { x: Math.round((area.width - width) / 2), y: Math.round((area.height - height) / 2), width, height };
}

/** Paints a picture upright with its faces marked. density is canvas pixels per CSS pixel. */
export function paint(
  context: CanvasRenderingContext2D,
  picture: Picture,
  orientation: Pick<Caption, "mirror" | "quarter_turns">,
  result: Result | undefined,
  density: number,
  options: { attributes?: boolean } = {},
): void {
  const turns = orientation.quarter_turns ?? 0;
  const turned = ({ width, height }: Size): Size => (turns % 2 ? { width: height, height: width } : { width, height });
  const area = contain(turned(picture), context.canvas);
  const stored = turned(area);

  // The margins are painted too, or a turned picture would show the video element beside it.
  context.fillStyle = "#000";
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.save();
  context.translate(area.x + area.width / 2, area.y + area.height / 2);
  context.rotate((turns * Math.PI) / 2);
  context.scale(orientation.mirror ? -1 : 1, 1);
  context.drawImage(picture.image, -stored.width / 2, -stored.height / 2, stored.width, stored.height);
  context.restore();

  if (!result) return;
  // Lines grow a little with the picture, so that they suit both a thumbnail and a projector.
  const line = Math.round(Math.max(2 * density, area.height / 300));
  const marks = (result.faces ?? []).map((face) => ({
    track: face.track,
    colour: colours[(face.track - 1) % colours.length] ?? ink,
    box: place(face, result, area),
    attributes: options.attributes ? attributesOf(face) : undefined,
  }));
  // Labels come last, so that no neighbour's box crosses them.
  for (const mark of marks) outline(context, mark, line);
  for (const mark of marks) label(context, mark, line, area);
}

/** A face's box in canvas pixels. */
export function place({ box: [x, y, width, height] }: Face, result: Size, area: Rect): Rect {
  const scaleX = area.width / result.width;
  const scaleY = area.height / result.height;
  return {
    x: Math.round(area.x + x * scaleX),
    y: Math.round(area.y + y * scaleY),
    width: Math.round(width * scaleX),
    height: Math.round(height * scaleY),
  };
}

function outline(context: CanvasRenderingContext2D, { colour, box, attributes }: Mark, line: number): void {
  const stroke = (style: string): void => {
    context.strokeStyle = "rgb(0 0 0 / 35%)";
    context.lineWidth = line + 2;
    context.stroke();
    context.strokeStyle = style;
    context.lineWidth = line;
    context.stroke();
  };
  const align = (line % 2) / 2; // An odd line is sharp only on the middle of a pixel.
  context.beginPath();
  context.roundRect(box.x + align, box.y + align, box.width, box.height, Math.min(4 * line, box.width / 5));
  stroke(colour);
  if (!attributes?.gaze || box.width < labelHeight(line)) return;
  traceGaze(context, attributes.gaze, box.x + box.width / 2, box.y + 0.38 * box.height, 1.2 * box.height);
  stroke("#fff");
}

const labelHeight = (line: number): number => 9 * line;

function label(context: CanvasRenderingContext2D, { track, colour, box, attributes }: Mark, line: number, area: Rect): void {
  // In a crowd of small faces the labels would hide the people.
  const height = labelHeight(line);
  if (box.width < height) return;
  context.font = `600 ${6 * line}px system-ui, sans-serif`;
  context.textAlign = "left";
  context.textBaseline = "middle";
  const asManyAsFit = (words: string[]): string => {
    const text = words.join(" · ");
    return !text || context.measureText(text).width <= 1.5 * box.width ? text : asManyAsFit(words.slice(0, -1));
  };

  /** Draws text on a plate that stays within the picture, and returns where the plate ends. */
  const plate = (text: string, y: number, spare: number, background: string, foreground: string): number => {
    const width = Math.ceil(context.measureText(text).width) + 5 * line + spare;
    const x = Math.max(Math.min(box.x, area.x + area.width - width), area.x);
    context.beginPath();
    context.roundRect(x, y, width, height, 2.5 * line);
    context.fillStyle = background;
    context.fill();
    context.fillStyle = foreground;
    context.fillText(text, x + 2.5 * line, y + height / 2 + line / 3);
    return x + width;
  };

  const step = height + 2 * line;
  const lowest = area.y + area.height - height;
  const above = box.y - step >= area.y;
  const top = above ? box.y - step : Math.min(box.y + box.height + 2 * line, lowest);
  const end = plate(String(track), top, attributes ? height - line : 0, colour, ink);
  if (!attributes) return;
  context.strokeStyle = ink;
  drawLikeness(context, attributes, end - height / 2 - line / 2, top + height / 2, 0.38 * height);

  const narrator = narrators.get(context) ?? new Narrator();
  narrators.set(context, narrator);
  const notes = [narrator.words(track, attributes, performance.now()), poseInWords(attributes)].map(asManyAsFit).filter(Boolean);
  // They go under the chin, or up into the box where the picture ends there.
  const first = above ? box.y + box.height + 2 * line : top + step;
  const start = first + (notes.length - 1) * step <= lowest ? first : (above ? lowest : top - step) - (notes.length - 1) * step;
  notes.forEach((text, i) => plate(text, start + i * step, 0, "rgb(11 14 20 / 80%)", "#fff"));
}
