/** Sound runs on without a break until it is this far from its picture. */
const toleranceSeconds = 0.04;

/** A camera's sound. It starts off, since a browser lets only a click turn it on. */
export class Speaker {
  readonly #element = Object.assign(new Audio(), { muted: true, autoplay: true });
  #context: AudioContext | undefined;
  /** When the sound that has been scheduled ends, on the context's clock. */
  #end = 0;

  get on(): boolean {
    return !this.#element.muted;
  }

  set on(on: boolean) {
    this.#element.muted = !on;
    if (on) {
      this.#context ??= new AudioContext();
      this.#element.play().catch(() => {}); // Without a track there is nothing to start yet.
    } else {
      void this.#context?.close();
      this.#context = undefined;
      this.#end = 0;
    }
  }

  /** Plays a WebRTC track, which the browser keeps in step with its pictures. */
  playTrack(track: MediaStreamTrack): void {
    this.#element.srcObject = new MediaStream([track]);
  }

  /** Plays decoded sound so that it is heard at a time of performance.now(), and closes it. */
  playAt(sound: AudioData, at: number): void {
    const context = this.#context;
    if (context) {
      const buffer = context.createBuffer(sound.numberOfChannels, sound.numberOfFrames, sound.sampleRate);
      for (let planeIndex = 0; planeIndex < sound.numberOfChannels; planeIndex++) {
        sound.copyTo(buffer.getChannelData(planeIndex), { planeIndex, format: "f32-planar" });
      }
      this.#schedule(context, buffer, at);
    }
    sound.close();
  }

  #schedule(context: AudioContext, buffer: AudioBuffer, at: number): void {
    const wanted = context.currentTime - (context.outputLatency || 0) + (at - performance.now()) / 1000;
    // Sound that has fallen behind loses a packet, and sound that is ahead gets a pause.
    if (!Number.isFinite(wanted) || this.#end - wanted > toleranceSeconds) return;
    const start = Math.max(wanted - this.#end > toleranceSeconds ? wanted : this.#end, context.currentTime);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(start);
    this.#end = start + buffer.duration;
  }
}
