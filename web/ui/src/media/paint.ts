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
  for (const face of result.faces ?? []) mark(context, face, place(face, result, area), line, area);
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

function mark(context: CanvasRenderingContext2D, face: Face, box: Rect, line: number, area: Rect): void {
  const colour = colours[(face.track - 1) % colours.length] ?? ink;
  const align = (line % 2) / 2; // An odd line is sharp only on the middle of a pixel.
  context.beginPath();
  context.roundRect(box.x + align, box.y + align, box.width, box.height, Math.min(4 * line, box.width / 5));
  context.strokeStyle = "rgb(0 0 0 / 35%)";
  context.lineWidth = line + 2;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = line;
  context.stroke();

  // In a crowd of small faces the numbers would hide the people.
  const height = 9 * line;
  if (box.width < height) return;
  const label = String(face.track);
  context.font = `600 ${6 * line}px system-ui, sans-serif`;
  const width = Math.ceil(context.measureText(label).width) + 5 * line;
  const above = box.y - height - 2 * line;
  const x = Math.max(box.x, area.x);
  const y = above >= area.y ? above : box.y + box.height + 2 * line;
  context.beginPath();
  context.roundRect(x, y, width, height, 2.5 * line);
  context.fillStyle = colour;
  context.fill();
  context.fillStyle = ink;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(label, x + width / 2, y + height / 2 + line / 3);
}
