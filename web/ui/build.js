// Bundles each file in src/pages, and writes a page for it into the folder that the appliance embeds.
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";
import { buildKit } from "./kit.js";

const output = path.resolve(import.meta.dirname, "../../assets/ui");

// Only what an earlier build wrote is removed: the folder also holds a file that git tracks.
await mkdir(output, { recursive: true });
for (const name of await readdir(output)) {
  if (name === "static" || name.endsWith(".html")) await rm(path.join(output, name), { recursive: true });
}

const target = ["chrome111", "firefox121", "safari16.4"];
const kitManifest = await buildKit(path.join(output, "kit"), target);

const { metafile } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["src/pages/*.tsx", "src/icon.svg"],
  outdir: path.join(output, "static"),
  entryNames: "[name]-[hash]",
  loader: { ".svg": "copy", ".woff2": "file" },
  bundle: true,
  minify: true,
  format: "esm",
  target,
  define: { kitManifest: JSON.stringify(kitManifest) },
  metafile: true,
  logLevel: "warning",
});

const outputs = Object.entries(metafile.outputs);
const address = (file) => `/static/${path.basename(file)}`;
const [icon] = outputs.find(([file]) => file.endsWith(".svg"));

for (const [script, { entryPoint, cssBundle }] of outputs.filter(([file]) => file.endsWith(".js"))) {
  await writeFile(
    path.join(output, `${path.parse(entryPoint).name}.html`),
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">
<meta name="color-scheme" content="light dark">
<meta name="mobile-web-app-capable" content="yes">
<title>Mobile Storm</title>
<link rel="icon" href="${address(icon)}">
<link rel="stylesheet" href="${address(cssBundle)}">
<script type="module" src="${address(script)}"></script>
<body><noscript>Mobile Storm needs JavaScript.</noscript></body>
</html>
`,
  );
}
