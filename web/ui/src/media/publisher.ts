import { explain, openLens, openMicrophone } from "./lens.ts";
import { pause, Refused, stayConnected } from "./session.ts";
import { keepAwake } from "./wakelock.ts";

export { listLenses } from "./lens.ts";

export type PublisherStatus = {
  state: "stopped" | "connecting" | "live" | "reconnecting" | "failed";
  message?: string;
  lensId?: string;
  width?: number;
  height?: number;
  fps?: number;
};

const reopenMs = 1000;

/** Publishes one of this device's cameras by WHIP, and publishes again by itself after a drop. */
export class Publisher {
  readonly #preview: HTMLVideoElement;
  readonly #whipUrl: string;
  readonly #onStatus: (status: PublisherStatus) => void;
  #run = new AbortController();
  #withSound = false;

  constructor(preview: HTMLVideoElement, whipUrl: string, onStatus: (status: PublisherStatus) => void) {
    this.#preview = preview;
    this.#whipUrl = whipUrl;
    this.#onStatus = onStatus;
    preview.muted = preview.playsInline = preview.autoplay = true;
  }

  /** Starts, or switches lens. It resolves once the lens is open or has failed, which the status tells apart. */
  async start(lensId: string | undefined, withSound: boolean): Promise<void> {
    this.#withSound = withSound;
    this.#run.abort(); // Phones open one lens at a time.
    const { signal } = (this.#run = new AbortController());
    signal.addEventListener("abort", keepAwake());
    const fail = (error: Error) => {
      if (signal.aborted) return;
      this.#end({ state: "failed", message: error instanceof Refused ? error.message : explain(error) });
    };
    this.#onStatus({ state: "connecting", lensId });
    await openLens(lensId).then((track) => void this.#keepPublishing(track, signal).catch(fail), fail);
  }

  stop(): void {
    this.#end({ state: "stopped" });
  }

  #end(status: PublisherStatus): void {
    this.#run.abort();
    this.#preview.srcObject = null;
    this.#onStatus(status);
  }

  /** A call or another app can take the lens away. It is opened again as soon as it is free. */
  async #keepPublishing(first: MediaStreamTrack, signal: AbortSignal): Promise<void> {
    const lensId = first.getSettings().deviceId;
    for (let track: MediaStreamTrack | undefined = first; ; ) {
      if (track) await this.#publish(track, lensId, signal);
      if (signal.aborted) return;
      this.#onStatus({ state: "reconnecting", message: "The camera was taken away or unplugged.", lensId });
      await pause(reopenMs, signal);
      if (signal.aborted) return;
      track = await openLens(lensId).catch((error: Error) => {
        if (error.name === "NotAllowedError" && !document.hidden) throw error;
        return undefined;
      });
    }
  }

  /** Publishes until the track ends or the signal aborts, and then closes the track. */
  async #publish(track: MediaStreamTrack, lensId: string | undefined, signal: AbortSignal): Promise<void> {
    const microphone = this.#withSound ? await openMicrophone().catch(() => undefined) : undefined;
    const silent = this.#withSound && !microphone ? "The microphone could not be opened, so no sound is sent." : undefined;
    const over = new AbortController();
    const end = () => {
      over.abort();
      track.stop();
      microphone?.stop();
    };
    if (signal.aborted || track.readyState === "ended") return end();
    signal.addEventListener("abort", end, { signal: over.signal });
    track.addEventListener("ended", end);
    this.#preview.srcObject = new MediaStream([track]);
    await stayConnected(this.#whipUrl, over.signal, {
      prepare: (peer) => send(peer, track, microphone),
      connected: (stats) => this.#onStatus({ lensId, message: silent, ...sending(stats) }),
      lost: (message) => this.#onStatus({ state: "reconnecting", message, lensId }),
    }).finally(end);
  }
}

async function send(peer: RTCPeerConnection, track: MediaStreamTrack, microphone: MediaStreamTrack | undefined): Promise<void> {
  const { sender } = peer.addTransceiver(track, { direction: "sendonly" });
  if (microphone) peer.addTransceiver(microphone, { direction: "sendonly" });
  // On a weak network a face survives the loss of frames better than the loss of pixels.
  await sender.setParameters({ ...sender.getParameters(), degradationPreference: "maintain-resolution" });
}

/** What is really being sent, which may be less than the lens gives. */
function sending(stats: RTCStatsReport): PublisherStatus {
  let video: RTCOutboundRtpStreamStats | undefined;
  stats.forEach((entry: RTCOutboundRtpStreamStats) => {
    if (entry.type === "outbound-rtp" && entry.kind === "video") video = entry;
  });
  if (!video?.framesSent) return { state: "connecting" };
  return { state: "live", width: video.frameWidth, height: video.frameHeight, fps: video.framesPerSecond };
}
