// Changes of layout between what a browser gives or wants and what the Go code works on.

/** The number of samples in each colour plane of a 4:2:0 picture. */
export function chromaSize(width: number, height: number): number {
  return Math.ceil(width / 2) * Math.ceil(height / 2);
}

/** Turns three planes into pixels of three values each. */
export function interleave(planes: Float32Array, pixels: Float32Array): void {
  const size = planes.length / 3;
  for (let i = 0; i < size; i++) {
    pixels[3 * i] = planes[i]!;
    pixels[3 * i + 1] = planes[size + i]!;
    pixels[3 * i + 2] = planes[2 * size + i]!;
  }
}

/** Turns NV12's pairs of colour samples into I420's two planes, in place. */
export function separateChroma(pairs: Uint8Array): void {
  const size = pairs.length / 2;
  const second = new Uint8Array(size);
  for (let i = 0; i < size; i++) {
    second[i] = pairs[2 * i + 1]!;
    pairs[i] = pairs[2 * i]!;
  }
  pairs.set(second, size);
}

/** Turns RGBA into full-range I420 by the matrix of BT.601. Each 2x2 pixels take the colour of their first. */
export function rgbaToI420(rgba: Uint8ClampedArray, width: number, height: number, planes: Uint8Array): void {
  const size = chromaSize(width, height);
  let chroma = width * height;
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      const red = rgba[4 * i]!;
      const green = rgba[4 * i + 1]!;
      const blue = rgba[4 * i + 2]!;
      planes[i] = (77 * red + 150 * green + 29 * blue + 128) >> 8;
      if (((x | y) & 1) !== 0) continue;
      planes[chroma] = 128 + ((128 * blue - 43 * red - 85 * green) >> 8);
      planes[size + chroma++] = 128 + ((128 * red - 107 * green - 21 * blue) >> 8);
    }
  }
}
