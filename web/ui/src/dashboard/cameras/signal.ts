/** The API's Signal. */
export interface Signal {
  gop_frames?: number;
  gop_seconds?: number;
  b_frames: boolean;
  loss_percent: number;
  advice?: string[];
  last_error?: string;
  last_error_at?: string;
}

export interface Format {
  codec?: string;
  width?: number;
  height?: number;
}

/** "1920×1080 · H.264", in the words of a camera's settings page, as far as it is known. */
export function describeFormat({ codec, width, height }: Format): string {
  const name = codec === "hevc" ? "H.265" : codec?.toUpperCase().replace(/^H(?=\d)/, "H.");
  return [width && `${width}×${height}`, name].filter(Boolean).join(" · ");
}

export function describeSignal(megabits: number, signal: Signal): string {
  return [
    megabits < 1 ? `${Math.round(megabits * 1000)} kbit/s` : `${megabits.toFixed(1)} Mbit/s`,
    signal.gop_frames && `GOP of ${signal.gop_frames} (${signal.gop_seconds ?? 0} s)`,
    signal.b_frames && "B-frames",
    signal.loss_percent ? `${signal.loss_percent}% loss` : "no loss",
  ]
    .filter(Boolean)
    .join(" · ");
}
