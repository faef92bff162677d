// notices.mjs FOLDER copies the licence of everything in a bundle into FOLDER/share/doc/mobilestorm/licences.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

const bundle = process.argv[2];
const licences = path.join(bundle, "share/doc/mobilestorm/licences");
const index = [];
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

function keep(name, version, terms, files) {
  const folder = path.join(licences, name.replaceAll("/", "_"));
  for (const file of files) cpSync(file, path.join(folder, path.basename(file)), { recursive: true, dereference: true });
  index.push(`| ${name} | ${version} | ${terms} |`);
}

const licenceFiles = (folder) =>
  readdirSync(folder)
    .filter((name) => /^(licen[cs]e|copying|notice|ofl)/i.test(name))
    .map((name) => path.join(folder, name));

const bundled = new Set(readdirSync(path.join(bundle, "lib/mobilestorm"), { recursive: true }).map((file) => `lib/${file}`));
const installed = path.join(process.env.MOBILESTORM_NATIVE, "conda-meta");
for (const record of readdirSync(installed).filter((name) => name.endsWith(".json"))) {
  const { name, version, license, files, extracted_package_dir: unpacked } = readJson(path.join(installed, record));
  const texts = ["info/licenses", "share/licenses"].map((folder) => path.join(unpacked, folder)).filter((folder) => existsSync(folder));
  if (files.some((file) => bundled.has(file))) keep(name, version, license, texts);
}

const go = (...args) => execFileSync("go", args, { encoding: "utf8" }).trim();
keep("go", go("env", "GOVERSION"), "BSD-3-Clause", licenceFiles(go("env", "GOROOT")));
const modules = go("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Version}}\t{{.Dir}}{{end}}{{end}}", "./app/mobilestorm");
for (const line of new Set(modules.split("\n"))) {
  const [name, version, folder] = line.split("\t");
  keep(name, version, "See its folder", licenceFiles(folder));
}

for (const [folder, { version, license, dev }] of Object.entries(readJson("web/ui/package-lock.json").packages)) {
  const unpacked = path.join("web/ui", folder);
  if (folder && !dev && existsSync(unpacked)) keep(folder.split("node_modules/").at(-1), version, license, licenceFiles(unpacked));
}

mkdirSync(licences, { recursive: true });
writeFileSync(
  path.join(licences, "README.md"),
  `# Licences

The libraries include a build of FFmpeg that is under the GPL, so this archive as a whole may be passed on only under its terms.
The native libraries are conda-forge's builds, whose recipes name their sources. ../install.md credits the models and the demo.
A part with no folder here came without the text of its terms.

| Part | Version | Terms |
|---|---|---|
${index.join("\n")}
`,
);
