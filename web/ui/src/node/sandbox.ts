import type { Outcome, SandboxRequest, SandboxStart } from "./messages.ts";

/** One task's instance of shipped code. It has a Web Worker to itself, since only ending that can stop a loop. */
export class Instance {
  readonly #worker = new Worker(location.href, { name: "sandbox" });
  #settle = (_outcome: Outcome | undefined) => {};

  constructor() {
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Outcome>) => this.#settle(data));
    this.#worker.addEventListener("error", (event) => {
      event.preventDefault();
      this.#settle({ trap: event.message || "the browser would not start a Web Worker", stderr: "" });
    });
    this.#worker.postMessage({ role: "sandbox" } satisfies SandboxStart, []);
  }

  /** Returns nothing if the time limit came first. The first request is the module. */
  async ask(request: SandboxRequest, limitMs: number): Promise<Outcome | undefined> {
    const timer = setTimeout(() => {
      this.close();
      this.#settle(undefined);
    }, limitMs);
    try {
      return await new Promise((resolve) => {
        this.#settle = resolve;
        this.#worker.postMessage(request, request instanceof Uint8Array ? [request.buffer] : []);
      });
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    this.#worker.terminate();
  }
}
