import type { Caption } from "./captions.ts";
import { playByHttp } from "./http.ts";
import { paint, type Picture } from "./paint.ts";
import { type Sink, Unfit } from "./path.ts";
import { Blocked, pause, Refused } from "./session.ts";
import { Speaker } from "./speaker.ts";
import { playByWebRtc } from "./webrtc.ts";

export type PlayerStatus = {
  state: "connecting" | "waiting" | "playing" | "stale" | "refused" | "unplayable";
  message?: string | undefined;
  /** The name of the step that is playing. */
  path?: string | undefined;
  /** Whether sound is arriving. */
  sound?: boolean;
  /** Whether a face has had attributes. */
  attributes?: boolean;
};

/** The ways to play, cheapest first. The last two cost the appliance an encoder. */
const ladder = [
  { name: "webrtc", play: playByWebRtc, route: "whep", video: "unconverted" },
  { name: "http", play: playByHttp, route: "stream" },
  { name: "converted-webrtc", play: playByWebRtc, route: "whep", video: "converted" },
  { name: "converted-http", play: playByHttp, route: "stream", video: "converted" },
];

/** A picture that has stood for this long must not pass for live. */
const staleMs = 2000;
const reviewMs = 500;
const maxRetryMs = 2000;
/** Even a refusal is tried again, so that a screen with nobody at it outlives a camera's absence. */
const hopelessRetryMs = 10_000;

/**
 * Plays a camera with its faces marked, by the cheapest path that works, and reconnects by itself.
 *
 * The canvas shows the picture as well as the boxes. A video element is updated apart from the page,
 * so boxes that were merely laid over it would be a frame out whenever the page is busy.
 */
export class Player implements Sink {
  readonly video: HTMLVideoElement;
  readonly speaker = new Speaker();
  showsAttributes = true;

  readonly #context: CanvasRenderingContext2D;
  readonly #onStatus: (status: PlayerStatus) => void;
  readonly #closed = new AbortController();
  readonly #resizes = new ResizeObserver(([entry]) => entry && this.#resize(entry));
  readonly #reviews = setInterval(() => this.#review(), reviewMs);
  #reported = "";
  #path: string | undefined;
  /** Why there is no connection. It is undefined while there is one. */
  #trouble: PlayerStatus | undefined = { state: "connecting" };
  #shown: { picture: Picture; caption: Caption } | undefined;
  #shownAt: number | undefined;
  #heardAt = -Infinity;
  #sawAttributes = false;

  constructor(video: HTMLVideoElement, canvas: HTMLCanvasElement, whepUrl: string, onStatus: (status: PlayerStatus) => void) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("The player's canvas is already in other use.");
    this.video = video;
    this.#context = context;
    this.#onStatus = onStatus;
    video.muted = video.playsInline = video.autoplay = true;
    this.#resizes.observe(canvas);
    this.#review();
    void this.#keepPlaying(whepUrl);
  }

  close(): void {
    this.#closed.abort();
    this.#resizes.disconnect();
    clearInterval(this.#reviews);
    this.speaker.on = false;
  }

  connected(): void {
    this.#trouble = undefined;
    this.#review();
  }

  show(picture: Picture, caption: Caption): void {
    this.#shown = { picture, caption };
    this.#shownAt = performance.now();
    this.#sawAttributes ||= caption.result?.faces?.some((face) => "yaw" in face) ?? false;
    this.#paint();
    this.connected();
  }

  heard(): void {
    this.#heardAt = performance.now();
  }

  async #keepPlaying(whepUrl: string): Promise<void> {
    const { signal } = this.#closed;
    // A video that awaits its first frame would keep the page loading for as long as the camera is off.
    if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
    for (let retryMs = 0; !signal.aborted; retryMs = Math.min(2 * retryMs + 250, maxRetryMs)) {
      const error = await this.#climb(whepUrl, signal);
      if (!this.#trouble) retryMs = 0;
      const hopeless = (error instanceof Refused && "refused") || (error instanceof Unfit && "unplayable");
      this.#trouble = { state: hopeless || (this.#shownAt ? "stale" : "connecting"), message: error.message };
      this.#review();
      await pause(hopeless ? hopelessRetryMs : retryMs, signal);
    }
  }

  /** Tries each step until one plays, and returns why that ended or why none did. */
  async #climb(whepUrl: string, signal: AbortSignal): Promise<Error> {
    let blocked: Blocked | undefined;
    for (const { name, play, route, video } of ladder) {
      if (signal.aborted || (blocked && play === playByWebRtc)) continue;
      const url = new URL(whepUrl, location.href);
      url.pathname = url.pathname.replace(/^\/whep\//, `/${route}/`);
      if (video) url.searchParams.set("video", video);
      this.#path = name;
      const error = await play(url, this, signal).catch((reason: Error) => reason);
      // No picture is left standing: the viewer may have been cut off so that it is no longer seen.
      this.#shown = undefined;
      this.#paint();
      if (error instanceof Blocked) blocked = error;
      else if (!(error instanceof Unfit)) return error;
    }
    return blocked ?? new Unfit("It decodes neither H.264 nor VP8. Use a recent Chrome, Firefox or Safari.");
  }

  #paint(): void {
    const context = this.#context;
    if (!this.#shown) return context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    const { picture, caption } = this.#shown;
    paint(context, picture, caption, caption.result, devicePixelRatio, { attributes: this.showsAttributes });
  }

  #resize({ contentRect, devicePixelContentBoxSize }: ResizeObserverEntry): void {
    const exact = devicePixelContentBoxSize?.[0]; // Safari has none.
    this.#context.canvas.width = exact?.inlineSize ?? Math.round(contentRect.width * devicePixelRatio);
    this.#context.canvas.height = exact?.blockSize ?? Math.round(contentRect.height * devicePixelRatio);
    this.#paint();
  }

  #review(): void {
    const now = performance.now();
    const status = this.#trouble ?? {
      state: !this.#shownAt ? "waiting" : !this.#shown || now - this.#shownAt > staleMs ? "stale" : "playing",
      path: this.#path,
      sound: now - this.#heardAt < staleMs,
      attributes: this.#sawAttributes,
    };
    const text = JSON.stringify(status);
    if (text === this.#reported || this.#closed.signal.aborted) return;
    this.#reported = text;
    this.#onStatus(status);
  }
}
