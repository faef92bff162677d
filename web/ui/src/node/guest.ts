import type { Outcome, SandboxRequest } from "./messages.ts";
import { EmptyWasi } from "./wasi.ts";

/** What Go's pipeline/guest exports. */
interface Guest {
  memory: WebAssembly.Memory;
  _initialize(): void;
  /** Returns the address at which to put a request. */
  reserve(size: number): number;
  /** Returns the reply's address above its size. */
  handle(): bigint;
}

/** Runs shipped code in this Web Worker, for an Instance of sandbox.ts. */
export function hostGuest(): void {
  let guest: Guest;
  const wasi = new EmptyWasi(() => guest.memory);

  async function answer(request: SandboxRequest): Promise<Uint8Array> {
    wasi.stderr = "";
    if (request instanceof WebAssembly.Module) {
      const { exports } = await WebAssembly.instantiate(request, { wasi_snapshot_preview1: wasi.importsFor(request) });
      guest = exports as unknown as Guest;
      // oxlint-disable-next-line no-underscore-dangle -- The name is WASI's.
      guest._initialize();
      return new Uint8Array();
    }
    // Either call may grow the memory, which replaces its buffer.
    const address = guest.reserve(request.length) >>> 0;
    new Uint8Array(guest.memory.buffer, address, request.length).set(request);
    const reply = BigInt.asUintN(64, guest.handle());
    return new Uint8Array(guest.memory.buffer, Number(reply >> 32n), Number(BigInt.asUintN(32, reply))).slice();
  }

  addEventListener("message", async ({ data }: MessageEvent<SandboxRequest>) => {
    try {
      const reply = await answer(data);
      postMessage({ reply } satisfies Outcome, { transfer: [reply.buffer] });
    } catch (error) {
      postMessage({ trap: (error as Error).message, stderr: wasi.stderr } satisfies Outcome, { transfer: [] });
    }
  });
}
