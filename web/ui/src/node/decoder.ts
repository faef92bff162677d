import { type Picture, readPicture, recycle } from "./picture.ts";
import { Queue } from "./queue.ts";

/** A phone has few hardware decoders and takes long to start one, so this many are kept between GOPs. */
const keptIdle = 2;
/** A decoder that fails on this many GOPs in a row is at fault itself, and not the video. */
const patience = 2;

/** An executor's decoders. They are the hardware's while that works, and the browser's own after that. */
export class Decoders {
  /** Yields the kind in use, for the node's card. */
  readonly names = new Queue<string>();
  #name = "";
  #idle: Decoder[] = [];
  #hardwareFailures = 0;

  async open(codec: string, description: Uint8Array): Promise<Decoder> {
    const stream = `${codec} ${description}`;
    this.#idle = this.#idle.filter((decoder) => decoder.usable);
    const kept = this.#idle.findIndex((decoder) => decoder.stream === stream);
    const [decoder = new Decoder(stream, await this.#configure(codec, description))] =
      kept < 0 ? [] : this.#idle.splice(kept, 1);
    // Only Chrome refuses to prefer hardware that it does not have.
    const name = decoder.hardware ? "WebCodecs, hardware preferred" : "WebCodecs software";
    if (name !== this.#name) this.names.put((this.#name = name));
    return decoder;
  }

  /** Takes a decoder back at the end of its GOP, or when that is given up. */
  release(decoder: Decoder): void {
    if (decoder.hardware && decoder.failed) this.#hardwareFailures++;
    if (!decoder.usable) return decoder.close();
    if (decoder.hardware) this.#hardwareFailures = 0;
    if (this.#idle.push(decoder) > keptIdle) this.#idle.shift()?.close();
  }

  async #configure(codec: string, description: Uint8Array): Promise<VideoDecoderConfig> {
    const base = { codec, optimizeForLatency: true, ...(description.length > 0 && { description }) };
    const choices: HardwareAcceleration[] = ["prefer-hardware", "prefer-software", "no-preference"];
    for (const hardwareAcceleration of choices.slice(this.#hardwareFailures < patience ? 0 : 1)) {
      const config = { ...base, hardwareAcceleration };
      if ((await VideoDecoder.isConfigSupported(config)).supported) return config;
    }
    throw new Error(`this browser cannot decode ${codec}`);
  }
}

/** Decodes one GOP at a time. It works on one unit while the caller works on the pictures before it. */
class Decoder {
  readonly stream: string;
  readonly hardware: boolean;
  readonly #decoder: VideoDecoder;
  readonly #pictures: Picture[] = [];
  #taken: Picture | undefined;
  /** Settles when every frame so far is among the pictures. */
  #reading = Promise.resolve();
  #failure: Error | undefined;
  #flushed = false;
  #wake = () => {};

  constructor(stream: string, config: VideoDecoderConfig) {
    this.stream = stream;
    this.hardware = config.hardwareAcceleration === "prefer-hardware";
    const fail = (error: Error) => {
      this.#failure ??= error;
      this.#wake();
    };
    this.#decoder = new VideoDecoder({
      error: fail,
      output: (frame) => {
        const inOrder = Promise.all([readPicture(frame), this.#reading]);
        this.#reading = inOrder.then(([picture]) => void this.#pictures.push(picture), fail);
      },
    });
    this.#decoder.addEventListener("dequeue", () => this.#wake());
    this.#decoder.configure(config);
  }

  get failed(): boolean {
    return this.#failure !== undefined;
  }

  /** Whether it can start on another GOP. A browser may close one that has been idle. */
  get usable(): boolean {
    return this.#flushed && !this.failed && this.#pictures.length === 0 && this.#decoder.state === "configured";
  }

  async decode(data: Uint8Array, key: boolean, timestamp: number): Promise<void> {
    this.#flushed = false;
    while (this.#decoder.decodeQueueSize > 0 && !this.failed)
      await new Promise<void>((resolve) => (this.#wake = resolve));
    await this.#settle();
    try {
      this.#decoder.decode(new EncodedVideoChunk({ type: key ? "key" : "delta", timestamp, data }));
    } catch (error) {
      throw (this.#failure = error as Error);
    }
  }

  async flush(): Promise<void> {
    await this.#decoder.flush().catch((error: Error) => (this.#failure ??= error));
    await this.#settle();
    this.#flushed = true;
  }

  /** Returns the next picture that is ready, which is valid until the next call. */
  take(): Picture | undefined {
    if (this.#taken) recycle(this.#taken);
    return (this.#taken = this.#pictures.shift());
  }

  close(): void {
    if (this.#decoder.state !== "closed") this.#decoder.close();
  }

  async #settle(): Promise<void> {
    await this.#reading;
    if (this.#failure) throw this.#failure;
  }
}
