import { chromaSize, rgbaToI420, separateChroma } from "./pixels.ts";

/** A decoded frame as I420 with no padding. */
export interface Picture {
  pixels: Uint8Array;
  width: number;
  height: number;
  fullRange: boolean;
  timestamp: number;
}

const spare: Uint8Array[] = [];
let canvas: OffscreenCanvasRenderingContext2D | null = null;

/** Copies a frame out and closes it at once, since a hardware decoder stalls until it has its frames back. */
export async function readPicture(frame: VideoFrame): Promise<Picture> {
  try {
    const { width, height } = frame.visibleRect ?? new DOMRect();
    const size = width * height + 2 * chromaSize(width, height);
    const used = spare.pop();
    const pixels = used?.length === size ? used : new Uint8Array(size);
    const copied = await copyPlanes(frame, pixels, width, height);
    if (!copied) rgbaToI420(draw(frame, width, height), width, height, pixels);
    return {
      pixels,
      width,
      height,
      fullRange: !copied || frame.colorSpace.fullRange === true,
      timestamp: frame.timestamp,
    };
  } finally {
    frame.close();
  }
}

export function recycle(picture: Picture): void {
  spare.push(picture.pixels);
}

/** Reports whether the frame has planes of a kind that can be taken as they are. */
async function copyPlanes(frame: VideoFrame, pixels: Uint8Array, width: number, height: number): Promise<boolean> {
  if (frame.format !== "I420" && frame.format !== "NV12") return false;
  const luma = { offset: 0, stride: width };
  const chroma = { offset: width * height, stride: Math.ceil(width / 2) };
  if (frame.format === "I420") {
    const last = { ...chroma, offset: chroma.offset + chromaSize(width, height) };
    await frame.copyTo(pixels, { layout: [luma, chroma, last] });
  } else {
    await frame.copyTo(pixels, { layout: [luma, { ...chroma, stride: 2 * chroma.stride }] });
    separateChroma(pixels.subarray(chroma.offset));
  }
  return true;
}

/** Any frame can be drawn: one that is RGB, has 10 bits, or lives in a texture of no named format. */
function draw(frame: VideoFrame, width: number, height: number): Uint8ClampedArray {
  if (canvas?.canvas.width !== width || canvas.canvas.height !== height) {
    canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  }
  if (!canvas) throw new Error("this browser cannot read its decoder's frames");
  canvas.drawImage(frame, 0, 0, width, height);
  return canvas.getImageData(0, 0, width, height).data;
}
