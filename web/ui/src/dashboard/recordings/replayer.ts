import { playByHttp } from "../../media/http.ts";
import { paint } from "../../media/paint.ts";
import { type Sink, Unfit } from "../../media/path.ts";
import { Speaker } from "../../media/speaker.ts";

export interface ReplayStatus {
  state: "idle" | "loading" | "playing" | "paused" | "ended" | "failed";
  /** When the picture that is shown, or sought, was recorded. */
  at?: number | undefined;
  message?: string;
  sound?: boolean;
}

/** Plays a recording by the path of a live HTTP stream. A pause ends the stream, and leaves its last picture standing. */
export class Replayer {
  readonly speaker = new Speaker();
  readonly #canvas: HTMLCanvasElement;
  readonly #url: string;
  readonly #onStatus: (status: ReplayStatus) => void;
  #status: ReplayStatus = { state: "idle" };
  #stream = new AbortController();

  constructor(canvas: HTMLCanvasElement, url: string, onStatus: (status: ReplayStatus) => void) {
    this.#canvas = canvas;
    this.#url = url;
    this.#onStatus = onStatus;
  }

  /** Shows the first picture from a moment on and, unless it is to stand still, those after it. */
  async seek(from: number, still = false): Promise<void> {
    this.#stream.abort();
    this.#stream = new AbortController();
    const { signal } = this.#stream;
    this.#report({ state: "loading", at: from });
    let connected = false;
    const sink: Sink = {
      video: document.createElement("video"),
      speaker: this.speaker,
      playsOut: true,
      connected: () => (connected = true),
      heard: () => (this.#status.sound = true),
      show: (picture, caption) => {
        const at = (picture.image as VideoFrame).timestamp / 1000;
        if (signal.aborted || at < Math.floor(from)) return;
        this.#canvas.width = Math.round(this.#canvas.clientWidth * devicePixelRatio);
        this.#canvas.height = Math.round(this.#canvas.clientHeight * devicePixelRatio);
        const context = this.#canvas.getContext("2d");
        if (context) paint(context, picture, caption, caption.result, devicePixelRatio, { attributes: true });
        this.#report({ state: "playing", at });
        if (still) this.pause();
      },
    };

    const url = new URL(this.#url, location.href);
    url.searchParams.set("from", new Date(from).toISOString());
    const play = () => playByHttp(url, sink, signal).catch((reason: Error) => reason);
    let error = await play();
    if (error instanceof Unfit) {
      url.searchParams.set("from", new Date(this.#status.at ?? from).toISOString());
      url.searchParams.set("video", "converted");
      error = await play();
    }
    if (signal.aborted) return;
    if (error instanceof Unfit) this.#report({ state: "failed", message: "This browser cannot replay video. Export the range instead." });
    else this.#report(connected ? { state: "ended" } : { state: "failed", message: error.message });
  }

  pause(): void {
    this.#stream.abort();
    this.#report({ state: "paused" });
  }

  /** Stops, and takes the picture away. */
  clear(): void {
    this.#stream.abort();
    this.speaker.on = false;
    this.#canvas.width = 0;
    this.#report({ state: "idle", at: undefined });
  }

  #report(change: ReplayStatus): void {
    this.#status = { ...this.#status, message: "", ...change };
    this.#onStatus(this.#status);
  }
}
