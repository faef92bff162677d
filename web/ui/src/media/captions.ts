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

/** What the appliance says about one picture. codec/play writes it. */
export interface Caption {
  /** Missing when the result was late. */
  result?: Result;
  mirror?: boolean;
  quarter_turns?: number;
}

/** More than a long GOP's worth, since a new viewer gets the whole of the current one at once. */
const capacity = 1024;

/** The captions of recent pictures, by timestamp. */
export class Captions {
  readonly #byTimestamp = new Map<number, Caption>();
  #latest: Caption = {};

  add(timestamp: number, caption: Caption): void {
    this.#latest = caption;
    this.#byTimestamp.set(timestamp, caption);
    for (const oldest of this.#byTimestamp.keys()) {
      if (this.#byTimestamp.size <= capacity) break;
      this.#byTimestamp.delete(oldest);
    }
  }

  /** A picture whose caption is lost takes its neighbour's orientation, but not its boxes, which would be in the wrong place. */
  at(timestamp: number | undefined): Caption {
    return this.#byTimestamp.get(timestamp ?? NaN) ?? { ...this.#latest, result: undefined };
  }
}
