// Stands in for @litertjs/wasm-utils, which would fetch the runtime's script and binary from an address.
import create from "litert-glue";

let binary: Blob;

export function provideLiteRt(file: Blob): void {
  binary = file;
}

export async function createWasmLib<T>(Library: new (module: unknown) => T): Promise<T> {
  return new Library(await create({ wasmBinary: await binary.arrayBuffer() }));
}
