// Builds the kit: the files that a browser downloads to become a node.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { build } from "esbuild";

const here = (file) => path.resolve(import.meta.dirname, file);
const go = (...args) =>
  execFileSync("go", args, {
    cwd: here("../.."),
    env: { ...process.env, GOOS: "js", GOARCH: "wasm", CGO_ENABLED: "0" },
    encoding: "utf8",
  }).trim();

// This build of LiteRT needs no relaxed SIMD, which Safari lacks.
const liteRt = here("node_modules/@litertjs/core/wasm/litert_wasm_compat_internal");

/** Writes the kit's files into a folder, compressed, and returns the list that src/node/kit.ts fetches. */
export async function buildKit(folder, target) {
  const detector = await readFile(here("../../assets/detector.bin"));
  const isBlazeFace = detector.toString("latin1", 4, 8) === "TFL3";
  const parts = {
    worker: await bundleWorker(target),
    program: await compileProgram(),
    detector,
    mesh: await readFile(here("../../assets/mesh.bin")),
    litert: await readFile(`${liteRt}.wasm`),
    ...(!isBlazeFace && {
      onnx: await readFile(here("node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm")),
    }),
  };
  await mkdir(folder, { recursive: true });
  const files = await Promise.all(Object.entries(parts).map(([part, content]) => pack(folder, part, content)));
  for (const name of await readdir(folder)) {
    if (!files.some(({ url }) => `${path.basename(url)}.br` === name)) await rm(path.join(folder, name));
  }
  return { detector: isBlazeFace ? "BlazeFace" : "YuNet", files };
}

async function bundleWorker(target) {
  const { outputFiles } = await build({
    entryPoints: [here("src/node/worker.ts")],
    alias: {
      "go-runtime": path.join(go("env", "GOROOT"), "lib/wasm/wasm_exec.js"),
      "litert-glue": `${liteRt}.js`,
      "@litertjs/wasm-utils": here("src/node/litert-loader.ts"),
    },
    plugins: [{ name: "litert-glue", setup: (bundler) => bundler.onLoad({ filter: /litert_wasm/ }, exportFactory) }],
    external: ["node:*"],
    // LiteRT would otherwise open the GPU, only to leave it unused.
    define: { "import.meta.url": "location.href", "navigator.gpu": "undefined" },
    bundle: true,
    minify: true,
    target,
    write: false,
    logLevel: "error",
  });
  return outputFiles[0].contents;
}

/** LiteRT's script is made to be run on its own, and leaves its factory in a global. */
async function exportFactory(script) {
  return { contents: `${await readFile(script.path)}\nexport default ModuleFactory;` };
}

function compileProgram() {
  const program = here("../../bin/node.wasm");
  go("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./node/browser");
  return readFile(program);
}

async function pack(folder, part, content) {
  const name = `${part}-${createHash("sha256").update(content).digest("hex").slice(0, 16)}`;
  const file = path.join(folder, `${name}.br`);
  if (!(await stat(file).catch(() => false))) {
    // Higher qualities take many times as long, for a few percent.
    const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 6, [zlib.constants.BROTLI_PARAM_LGWIN]: 24 };
    await writeFile(`${file}.part`, await promisify(zlib.brotliCompress)(content, { params }));
    await rename(`${file}.part`, file);
  }
  return { part, url: `/join/kit/${name}`, size: content.length, wireSize: (await stat(file)).size };
}
