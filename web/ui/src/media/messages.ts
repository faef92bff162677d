import type { Caption } from "./captions.ts";

/** One message of a camera's HTTP stream. web/stream.go writes it. */
export interface Message extends Caption {
  kind: "key" | "delta" | "sound" | "heartbeat";
  /** When to decode it and when to show it, in milliseconds on the stream's clock. */
  due: number;
  show: number;
  codec?: string;
  /** In Base64. */
  description?: string;
  data: Uint8Array;
}

const lengthsSize = 8;

/** Cuts a stream into its messages, wherever the network has cut it. */
export class MessageReader {
  #parts: Uint8Array[] = [];
  #size = 0;
  /** The bytes needed to get any further. A large picture is joined up once, and not for each part. */
  #needed = lengthsSize;

  *read(part: Uint8Array): Generator<Message> {
    this.#parts.push(part);
    this.#size += part.length;
    if (this.#size < this.#needed) return;
    let rest = new Uint8Array(this.#size);
    let offset = 0;
    for (const next of this.#parts) {
      rest.set(next, offset);
      offset += next.length;
    }

    for (this.#needed = lengthsSize; rest.length >= lengthsSize; this.#needed = lengthsSize) {
      const lengths = new DataView(rest.buffer, rest.byteOffset);
      const dataStart = lengthsSize + lengths.getUint32(0);
      this.#needed = dataStart + lengths.getUint32(4);
      if (rest.length < this.#needed) break;
      const header = JSON.parse(new TextDecoder().decode(rest.subarray(lengthsSize, dataStart))) as Message;
      yield { ...header, data: rest.subarray(dataStart, this.#needed) };
      rest = rest.subarray(this.#needed);
    }
    this.#parts = [rest];
    this.#size = rest.length;
  }
}

/** Maps a stream's clock to the page's, by the picture that came soonest after it was due. */
export class StreamClock {
  /** How fast the estimate gives way to a network that has become slower. */
  static readonly #creep = 0.02;
  #offset = Infinity;
  #notedAt = 0;

  note(due: number, now: number): void {
    this.#offset = Math.min(this.#offset + (now - this.#notedAt) * StreamClock.#creep, now - due);
    this.#notedAt = now;
  }

  local(time: number): number {
    return time + this.#offset;
  }
}
