import { runGo } from "./go.ts";
import type { ExecutorStart, FromSupervisor, SupervisorStart, ToSupervisor } from "./messages.ts";
import { Queue } from "./queue.ts";
import { Stream } from "./stream.ts";

const tell = (message: FromSupervisor, ...transfer: Transferable[]) => postMessage(message, { transfer });

/** Gives node/browser/supervisor.go its links and its executors. */
export async function supervise({ kit, hello, health, address, fingerprint }: SupervisorStart): Promise<void> {
  let failure: string | undefined;
  const host = {
    hello,
    health,
    address,
    fingerprint,
    interruptions: new Queue<string>(),
    stop: new Queue<void>(),
    observe: (status: string) => tell({ kind: "status", status: JSON.parse(status) }),
    workerFailed: (cause: string) => tell({ kind: "workerFailed", cause }),
    refused: (reason: string) => (failure = `This device was turned away: ${reason}`),

    /** Only the page can have a peer connection. */
    dial(to: string): Stream {
      const { port1, port2 } = new MessageChannel();
      tell({ kind: "dial", address: to, port: port2 }, port2);
      return new Stream(port1);
    },

    startExecutor(id: string, index: number): Stream {
      const { port1, port2: port } = new MessageChannel();
      const worker = new Worker(location.href, { name: "executor" });
      const stream = new Stream(port1, () => worker.terminate());
      worker.addEventListener("error", (event) => {
        event.preventDefault();
        stream.close({ message: event.message || "the browser would not start a Web Worker" });
      });
      const { executors, detector: detectorName } = hello;
      worker.postMessage({ role: "executor", kit, id, index, executors, detectorName, port } satisfies ExecutorStart, [
        port,
      ]);
      return stream;
    },
  };
  addEventListener("message", ({ data }: MessageEvent<ToSupervisor>) => {
    if (data.kind === "health") host.health = data.health;
    else if (data.kind === "interruption") host.interruptions.put(data.reason);
    else host.stop.put();
  });
  await runGo(kit.program, "supervisor", host).catch((error: Error) => (failure = error.message));
  tell({ kind: "ended", failure });
}
