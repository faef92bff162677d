import { Queue } from "./queue.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

/** Why a stream ended. A lasting reason is a refusal, after which the node does not try again. */
export interface End {
  message: string;
  lasting?: boolean;
}

/** One end of a stream of bytes between two threads. */
export class Stream {
  readonly #port: MessagePort;
  readonly #onClose: (() => void) | undefined;
  readonly #incoming = new Queue<Bytes>();
  #rest: Bytes = new Uint8Array();

  constructor(port: MessagePort, onClose?: () => void) {
    this.#port = port;
    this.#onClose = onClose;
    port.addEventListener("message", ({ data }: MessageEvent<Bytes | End>) => {
      if (data instanceof Uint8Array) this.#incoming.put(data);
      else this.#incoming.fail(Object.assign(new Error(), data));
    });
    port.start();
  }

  /** Returns from one to `limit` bytes, or throws the reason for the end. */
  async read(limit: number): Promise<Bytes> {
    while (this.#rest.length === 0) this.#rest = await this.#incoming.take();
    const bytes = this.#rest.subarray(0, limit);
    this.#rest = this.#rest.subarray(bytes.length);
    return bytes;
  }

  /** Takes the bytes' buffer away from the caller. */
  write(bytes: Bytes): void {
    this.#port.postMessage(bytes, [bytes.buffer]);
  }

  close(end: End = { message: "it was closed" }): void {
    this.#incoming.fail(Object.assign(new Error(), end));
    this.#port.postMessage(end, []);
    this.#port.close();
    this.#onClose?.();
  }
}
