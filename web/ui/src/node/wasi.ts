const success = 0;
const badDescriptor = 8;
const keptStderr = 4 << 10;
const millisecond = 1_000_000n;
/** Where a native node's clock starts too. */
const startOf2022 = BigInt(Date.UTC(2022, 0)) * millisecond;

type Call = (...args: never[]) => number;

/** WASI with nothing in it: no files, sockets or environment, and clocks that only count their readings. */
export class EmptyWasi {
  /** The start of what was written there, which is where Go's runtime says why it died. */
  stderr = "";
  readonly #memory: () => WebAssembly.Memory;
  #readings = 0n;

  constructor(memory: () => WebAssembly.Memory) {
    this.#memory = memory;
  }

  /** Every call that is not listed is about a file or a socket, of which there are none. */
  importsFor(module: WebAssembly.Module): Record<string, Call> {
    const calls = new Map<string, Call>([
      ["args_get", () => success],
      ["environ_get", () => success],
      ["sched_yield", () => success],
      ["args_sizes_get", (count: number, size: number) => this.#put(count, 0) || this.#put(size, 0)],
      ["environ_sizes_get", (count: number, size: number) => this.#put(count, 0) || this.#put(size, 0)],
      ["poll_oneoff", (_in: number, _out: number, _count: number, events: number) => this.#put(events, 0)],
      ["clock_time_get", (clock: number, _precision: bigint, time: number) => this.#readClock(clock, time)],
      ["random_get", (at: number, size: number) => this.#randomise(at, size)],
      [
        "fd_write",
        (fd: number, parts: number, count: number, written: number) => this.#write(fd, parts, count, written),
      ],
      ["proc_exit", exit],
    ]);
    return Object.fromEntries(
      WebAssembly.Module.imports(module).map(({ name }) => [name, calls.get(name) ?? (() => badDescriptor)]),
    );
  }

  get #view(): DataView {
    return new DataView(this.#memory().buffer);
  }

  #put(at: number, value: number): number {
    this.#view.setUint32(at, value, true);
    return success;
  }

  #readClock(clock: number, at: number): number {
    const isWallClock = clock === 0;
    this.#view.setBigUint64(at, (isWallClock ? startOf2022 : 0n) + ++this.#readings * millisecond, true);
    return success;
  }

  #randomise(at: number, size: number): number {
    const most = 1 << 16;
    const bytes = new Uint8Array(this.#memory().buffer, at, size);
    for (let done = 0; done < size; done += most) crypto.getRandomValues(bytes.subarray(done, done + most));
    return success;
  }

  #write(descriptor: number, parts: number, count: number, written: number): number {
    if (descriptor !== 1 && descriptor !== 2) return badDescriptor;
    const view = this.#view;
    let total = 0;
    for (let part = parts; part < parts + 8 * count; part += 8) {
      const [at, size] = [view.getUint32(part, true), view.getUint32(part + 4, true)];
      const kept = descriptor === 2 ? Math.min(size, keptStderr - this.stderr.length) : 0;
      if (kept > 0) this.stderr += new TextDecoder().decode(new Uint8Array(view.buffer, at, kept));
      total += size;
    }
    return this.#put(written, total);
  }
}

function exit(status: number): never {
  throw new Error(`it exited with status ${status}`);
}
