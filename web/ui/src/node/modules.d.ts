// These are resolved by kit.js.
declare module "go-runtime";
declare module "litert-glue" {
  export default function create(options: { wasmBinary: ArrayBuffer }): Promise<unknown>;
}
