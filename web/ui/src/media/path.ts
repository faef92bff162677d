import type { Caption } from "./captions.ts";
import type { Picture } from "./paint.ts";
import type { Speaker } from "./speaker.ts";

/** What a path plays into. */
export interface Sink {
  readonly video: HTMLVideoElement;
  readonly speaker: Speaker;
  /** Whether the pictures that are in hand when the stream ends are still shown. A live viewer who is cut off sees none. */
  readonly playsOut?: boolean;
  connected(): void;
  /** The picture stays valid until the next, or until the path ends. */
  show(picture: Picture, caption: Caption): void;
  /** Called now and then while sound is arriving. */
  heard(): void;
}

/** One way for video to reach the page. It ends only by throwing, also when the signal aborts. */
export type Path = (url: URL, sink: Sink, signal: AbortSignal) => Promise<never>;

/** This browser cannot play this video by this path, so the next is worth a try. */
export class Unfit extends Error {}
