// oxlint-disable-next-line import/no-unassigned-import -- It defines the global Go.
import "go-runtime";

declare class Go {
  argv: string[];
  importObject: WebAssembly.Imports;
  exit: (status: number) => void;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** Runs node/browser to its end. It finds the host in a global. */
export async function runGo(program: Blob, role: string, host: object): Promise<void> {
  const go = new Go();
  let status = 0;
  go.argv = [role];
  go.exit = (code) => (status = code);
  Object.assign(globalThis, { host });
  const { instance } = await WebAssembly.instantiate(await program.arrayBuffer(), go.importObject);
  await go.run(instance);
  if (status !== 0) throw new Error(`the ${role} ended with status ${status}`);
}
