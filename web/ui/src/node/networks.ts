import * as litert from "@litertjs/core";
import * as ort from "onnxruntime-web/wasm";
import type { Kit } from "./kit.ts";
import { provideLiteRt } from "./litert-loader.ts";
import { interleave } from "./pixels.ts";

/** Go's facedetect.Graph. */
interface Graph {
  format: "onnx" | "tflite";
  data: Uint8Array;
  planes: number;
  width: number;
  height: number;
  outputs: string[];
}

/** Go's facedetect.Network, with its tensors as bytes. */
interface Network {
  input: Uint8Array;
  run(): Promise<Uint8Array[]>;
  close(): void;
}

interface Session {
  run(): Promise<ArrayBufferView[]>;
  close(): void;
}

/** Starts the inference runtimes, each on this one thread, and returns a facedetect.Loader. */
export async function startRuntimes(kit: Kit): Promise<(graph: Graph) => Promise<Network>> {
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmBinary = await kit.onnx?.arrayBuffer();
  provideLiteRt(kit.litert);
  await litert.loadLiteRt("");

  return async (graph) => {
    const input = new Float32Array(graph.planes * graph.width * graph.height);
    const session = await (graph.format === "onnx" ? openOnnx : openTflite)(graph, input);
    return {
      input: bytesOf(input),
      async run() {
        await nextTask();
        return (await session.run()).map(bytesOf);
      },
      close: session.close,
    };
  };
}

async function openOnnx({ data, planes, width, height, outputs }: Graph, input: Float32Array): Promise<Session> {
  const session = await ort.InferenceSession.create(data);
  const feeds = { [session.inputNames[0] ?? ""]: new ort.Tensor(input, [1, planes, height, width]) };
  return {
    async run() {
      const tensors = await session.run(feeds, outputs);
      return outputs.map((name) => tensors[name]?.data as Float32Array);
    },
    close: () => void session.release(),
  };
}

async function openTflite({ data, width, height, outputs }: Graph, planes: Float32Array): Promise<Session> {
  const model = await litert.loadAndCompile(data, { accelerator: "wasm" });
  const names = model.getOutputDetails().map(({ name }) => name);
  const pixels = new Float32Array(planes.length);
  return {
    async run() {
      interleave(planes, pixels);
      const input = new litert.Tensor(pixels, [1, height, width, 3]);
      const tensors = await model.run([input]).finally(() => input.delete());
      const values = outputs.map((name) => tensors[names.indexOf(name)]?.toTypedArray() ?? new Float32Array());
      for (const tensor of tensors) tensor.delete();
      return values;
    },
    close: () => model.delete(),
  };
}

function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

const turns = new MessageChannel();
turns.port1.start();

/** Lets waiting messages in. Without it, many runs in a row would leave the appliance's probes unanswered. */
function nextTask(): Promise<unknown> {
  return new Promise((resolve) => {
    turns.port1.addEventListener("message", resolve, { once: true });
    turns.port2.postMessage(undefined, []);
  });
}
