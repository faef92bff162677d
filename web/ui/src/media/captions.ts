export interface Face {
  track: number;
  /** x, y, width and height in pixels of the upright picture. */
  box: [number, number, number, number];
}

export interface Result {
  width: number;
  height: number;
  faces?: Face[] | null;
}

/** What the appliance says about one picture. codec/rtc/watch.go writes it. */
export interface Caption {
  rtp: number;
  /** Missing when the result was late. */
  result?: Result;
  mirror?: boolean;
  quarter_turns?: number;
  problem?: string;
}

/** More than a long GOP's worth, since a new viewer gets the whole of the current one at once. */
const capacity = 1024;

/** The captions of recent pictures, by RTP timestamp. */
export class Captions {
  readonly #byTimestamp = new Map<number, Caption>();
  /** The caption that came last. */
  latest: Caption | undefined;

  add(caption: Caption): void {
    this.latest = caption;
    this.#byTimestamp.set(caption.rtp, caption);
    for (const oldest of this.#byTimestamp.keys()) {
      if (this.#byTimestamp.size <= capacity) break;
      this.#byTimestamp.delete(oldest);
    }
  }

  /** The result for exactly this picture: a neighbour's boxes would be in the wrong place. */
  resultAt(timestamp: number | undefined): Result | undefined {
    return timestamp === undefined ? undefined : this.#byTimestamp.get(timestamp)?.result;
  }
}
