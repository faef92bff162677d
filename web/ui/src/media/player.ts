import { type Caption, Captions } from "./captions.ts";
import { paint } from "./paint.ts";
import { type Refused, stayConnected } from "./session.ts";

export type PlayerStatus = {
  state: "connecting" | "waiting" | "playing" | "stale" | "refused" | "unplayable";
  message?: string;
};

/** A picture that has stood for this long must not pass for live. */
const staleMs = 2000;

/**
 * Plays a camera by WHEP with its faces marked, and reconnects by itself.
 *
 * The canvas shows the picture as well as the boxes. A video element is updated apart from the page,
 * so boxes that were merely laid over it would be a frame out whenever the page is busy.
 */
export class Player {
  readonly #video: HTMLVideoElement;
  readonly #context: CanvasRenderingContext2D;
  readonly #onStatus: (status: PlayerStatus) => void;
  readonly #closed = new AbortController();
  readonly #resizes = new ResizeObserver(([entry]) => entry && this.#resize(entry));
  #status: PlayerStatus | undefined;
  #captions = new Captions();
  #receiver: RTCRtpReceiver | undefined;
  #shown: { timestamp: number | undefined; at: number } | undefined;
  #nextFrame = 0;

  constructor(video: HTMLVideoElement, canvas: HTMLCanvasElement, whepUrl: string, onStatus: (status: PlayerStatus) => void) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("The player's canvas is already in other use.");
    this.#video = video;
    this.#context = context;
    this.#onStatus = onStatus;
    video.muted = video.playsInline = video.autoplay = true;
    this.#resizes.observe(canvas);
    this.#report({ state: "connecting" });

    stayConnected(whepUrl, this.#closed.signal, {
      prepare: (peer) => this.#prepare(peer),
      connected: () => this.#review(),
      lost: (message) => this.#report({ state: this.#shown ? "stale" : "connecting", message }),
    }).catch(({ status, message }: Refused) => {
      this.#report({ state: status === 400 ? "unplayable" : "refused", message });
      this.close();
    });
  }

  close(): void {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort();
    this.#resizes.disconnect();
    this.#video.cancelVideoFrameCallback(this.#nextFrame);
    this.#video.srcObject = null;
    this.#context.clearRect(0, 0, this.#context.canvas.width, this.#context.canvas.height);
  }

  async #prepare(peer: RTCPeerConnection): Promise<void> {
    // A video that awaits its first frame would keep the page loading for as long as the camera is off.
    if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
    const captions = (this.#captions = new Captions());
    // A caption that comes after its picture is of no use, so none may hold up the next.
    const channel = peer.createDataChannel("captions", { ordered: false, maxPacketLifeTime: 500 });
    channel.addEventListener("message", ({ data }) => captions.add(JSON.parse(data) as Caption));
    this.#receiver = peer.addTransceiver("video", { direction: "recvonly" }).receiver;
    this.#video.srcObject = new MediaStream([this.#receiver.track]);
    this.#video.cancelVideoFrameCallback(this.#nextFrame);
    this.#awaitFrame();
  }

  #awaitFrame(): void {
    this.#nextFrame = this.#video.requestVideoFrameCallback((_, { rtpTimestamp }) => {
      this.#awaitFrame();
      // Where a frame does not say its timestamp, the receiver's latest is the nearest that there is.
      const timestamp = rtpTimestamp ?? this.#receiver?.getSynchronizationSources()[0]?.rtpTimestamp;
      this.#shown = { timestamp, at: performance.now() };
      this.#paint();
      this.#review();
    });
  }

  #paint(): void {
    const video = this.#video;
    if (!this.#shown || video.readyState < video.HAVE_CURRENT_DATA) return;
    const picture = { image: video, width: video.videoWidth, height: video.videoHeight };
    paint(this.#context, picture, this.#captions.latest ?? {}, this.#captions.resultAt(this.#shown.timestamp), devicePixelRatio);
  }

  #resize({ contentRect, devicePixelContentBoxSize }: ResizeObserverEntry): void {
    const exact = devicePixelContentBoxSize?.[0]; // Safari has none.
    this.#context.canvas.width = exact?.inlineSize ?? Math.round(contentRect.width * devicePixelRatio);
    this.#context.canvas.height = exact?.blockSize ?? Math.round(contentRect.height * devicePixelRatio);
    this.#paint();
  }

  #review(): void {
    const problem = this.#captions.latest?.problem;
    if (problem) this.#report({ state: "unplayable", message: problem });
    else if (!this.#shown) this.#report({ state: "waiting" });
    else this.#report({ state: performance.now() - this.#shown.at > staleMs ? "stale" : "playing" });
  }

  #report(status: PlayerStatus): void {
    if (status.state === this.#status?.state && status.message === this.#status.message) return;
    this.#status = status;
    this.#onStatus(status);
  }
}
