import { Decoders } from "./decoder.ts";
import { runGo } from "./go.ts";
import type { ExecutorStart } from "./messages.ts";
import { startRuntimes } from "./networks.ts";
import { Instance } from "./sandbox.ts";
import { Stream } from "./stream.ts";

/** Gives node/browser/executor.go its decoders, its networks and its sandboxes. */
export async function execute({ kit, id, index, executors, detectorName, port }: ExecutorStart): Promise<void> {
  const supervisor = new Stream(port);
  try {
    const [loadNetwork, detector, mesh] = await Promise.all([startRuntimes(kit), bytes(kit.detector), bytes(kit.mesh)]);
    await runGo(kit.program, "executor", {
      id,
      index,
      executors,
      supervisor,
      detectorName,
      detector,
      mesh,
      loadNetwork,
      decoders: new Decoders(),
      compile: (wasm: BufferSource) => WebAssembly.compile(wasm),
      instantiate: () => new Instance(),
    });
  } catch (error) {
    supervisor.close({ message: error instanceof Error ? error.message : String(error) });
  }
}

async function bytes(file: Blob): Promise<Uint8Array> {
  return new Uint8Array(await file.arrayBuffer());
}
