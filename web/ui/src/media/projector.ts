import { Captions } from "./captions.ts";
import { type Message, StreamClock } from "./messages.ts";
import { type Sink, Unfit } from "./path.ts";
import { pause } from "./session.ts";

/** Pictures wait this long for the network's jitter. They wait encoded, since a decoder has few frames to lend. */
const bufferMs = 150;
/** They are shown this long after their decoding starts. */
const decodeMs = 50;
/** A decoder this many pictures behind skips to the next keyframe. One that has given nothing back by then never will. */
const backlog = 60;

/** Decodes the messages of an HTTP stream, and presents each picture and sound at its time. */
export class Projector {
  readonly #sink: Sink;
  readonly #needsSound: boolean;
  readonly #onUnfit: (error: Unfit) => void;
  readonly #clock = new StreamClock();
  readonly #captions = new Captions();
  readonly #encoded: Message[] = [];
  readonly #decoded: VideoFrame[] = [];
  #shown: VideoFrame | undefined;
  #decoder: VideoDecoder | undefined;
  #soundDecoder: AudioDecoder | undefined;
  /** When each packet that is with the sound's decoder is to be heard. */
  #soundTimes: number[] = [];
  /** The decoder's format, whether that has ever given a picture, and the pictures that have been tried. */
  #format = { name: "", works: false, tried: 0 };
  #timer = 0;

  constructor(sink: Sink, needsSound: boolean, onUnfit: (error: Unfit) => void) {
    this.#sink = sink;
    this.#needsSound = needsSound;
    this.#onUnfit = onUnfit;
  }

  add(message: Message): void {
    if (message.kind === "sound") this.#hear(message);
    if (message.kind !== "key" && message.kind !== "delta") return;
    this.#clock.note(message.due, performance.now());
    this.#encoded.push(message);
    this.#advance();
  }

  /** Resolves once every picture so far has been shown, or the signal aborts. */
  async playOut(signal: AbortSignal): Promise<void> {
    while (this.#encoded.length > 0 && !signal.aborted) await pause(decodeMs, signal);
    if (!signal.aborted) await this.#decoder?.flush().catch(() => {}); // A decoder that has failed has nothing left.
    while (this.#decoded.length > 0 && !signal.aborted) await pause(decodeMs, signal);
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const decoder of [this.#decoder, this.#soundDecoder]) if (decoder?.state === "configured") decoder.close();
    for (const frame of [...this.#decoded, this.#shown]) frame?.close();
  }

  /** Does all that is due, and sets the timer for what is next. */
  #advance(): void {
    const now = performance.now();
    const decodeAt = () => this.#clock.local(this.#encoded[0]?.due ?? Infinity) + bufferMs;
    const showAt = () => this.#presentation((this.#decoded[0]?.timestamp ?? Infinity) / 1000);
    while (decodeAt() <= now) this.#decode(this.#encoded.shift() as Message);

    const before = this.#shown;
    while (showAt() <= now) {
      this.#shown?.close();
      this.#shown = this.#decoded.shift();
    }
    if (this.#shown && this.#shown !== before) {
      const { displayWidth: width, displayHeight: height, timestamp } = this.#shown;
      this.#sink.show({ image: this.#shown, width, height }, this.#captions.at(timestamp));
    }
    clearTimeout(this.#timer);
    const next = Math.min(decodeAt(), showAt());
    if (next < Infinity) this.#timer = setTimeout(() => this.#advance(), Math.ceil(next - now));
  }

  #presentation(time: number): number {
    return this.#clock.local(time) + bufferMs + decodeMs;
  }

  #decode({ data, ...message }: Message): void {
    const timestamp = Math.round(message.show * 1000);
    this.#captions.add(timestamp, message);
    try {
      if (message.kind === "key") this.#prepare(message.codec ?? "", message.description);
      if (this.#decoder?.state !== "configured") return;
      if (++this.#format.tried > backlog && this.#decoder.decodeQueueSize === 0) this.#fail();
      this.#decoder.decode(new EncodedVideoChunk({ type: message.kind === "key" ? "key" : "delta", timestamp, data }));
    } catch {
      this.#fail();
    }
  }

  /** Makes a decoder, unless the one at work will do for the next GOP. */
  #prepare(codec: string, description: string | undefined): void {
    const name = `${codec} ${description}`;
    if (this.#decoder?.state === "configured") {
      if (name === this.#format.name && this.#decoder.decodeQueueSize < backlog) return;
      this.#decoder.close();
    }
    if (name !== this.#format.name) this.#format = { name, works: false, tried: 0 };
    this.#decoder = new VideoDecoder({
      output: (frame) => {
        this.#format.works = true;
        this.#decoded.push(frame);
        this.#advance();
      },
      error: () => this.#fail(),
    });
    const record = description ? Uint8Array.from(atob(description), (byte) => byte.charCodeAt(0)) : undefined;
    this.#decoder.configure({ codec, description: record, optimizeForLatency: true });
  }

  /** A format that has worked has met a damaged picture, or a hidden tab, and works again at the next keyframe. */
  #fail(): void {
    if (!this.#format.works) this.#onUnfit(new Unfit());
  }

  #hear({ show, data }: Message): void {
    const { speaker } = this.#sink;
    this.#sink.heard();
    if (!speaker.on) return;
    if (!globalThis.AudioDecoder) {
      if (this.#needsSound) this.#onUnfit(new Unfit());
      return;
    }
    if (this.#soundDecoder?.state !== "configured") {
      // The decoder counts samples for its own timestamps, which would lose the playout's changes of pace.
      const output = (sound: AudioData) => speaker.playAt(sound, this.#presentation(this.#soundTimes.shift() ?? 0));
      this.#soundTimes = [];
      this.#soundDecoder = new AudioDecoder({ output, error: () => {} });
      this.#soundDecoder.configure({ codec: "opus", sampleRate: 48_000, numberOfChannels: 2 });
    }
    this.#soundTimes.push(show);
    this.#soundDecoder.decode(new EncodedAudioChunk({ type: "key", timestamp: Math.round(show * 1000), data }));
  }
}
