// Builds the playground into `target/playground`. With `--serve`, it then serves that on this machine.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";

import { writeManual, writePlayer } from "./pages.js";
import { serve, site } from "./serve.js";

const TARGET = "wasm32-unknown-unknown";
const here = import.meta.dirname;
const bindings = join(here, "target", "bindings");

/** @type {(program: string, ...args: string[]) => void} */
function run(program, ...args) {
  const env = { ...process.env, CARGO_TARGET_DIR: join(here, "target") };
  execFileSync(program, args, { cwd: here, env, stdio: "inherit" });
}

const libraries = execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim();
if (!readdirSync(join(libraries, "lib", "rustlib")).includes(TARGET))
  run("rustup", "target", "add", TARGET);
run("cargo", "build", "--release", "--target", TARGET);
const module = join("target", TARGET, "release", "solve_playground.wasm");
run("cargo", "run", "--package", "bindgen", module, bindings);

const common = { bundle: true, minify: true, absWorkingDir: join(here, "site") };
const worker = await build({
  ...common,
  entryPoints: ["worker.js"],
  write: false,
  // The bindings would look for the module there, but the page hands it over.
  define: { "import.meta.url": '""' },
});
const puzzles = join(here, "..", "puzzles");
const gallery = readdirSync(puzzles)
  .filter((name) => /\.(toml|ron|txt)$/.test(name))
  .map((name) => [name, readFileSync(join(puzzles, name), "utf8").replace(/^#:schema.*\n/, "")]);
const define = {
  WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text),
  GALLERY: JSON.stringify(Object.fromEntries(gallery)),
  TEMPLATE: JSON.stringify(readFileSync(join(here, "site", "template.toml"), "utf8")),
};
const options = { ...common, format: "esm", define };
/** @param {string} name */
const bundled = async (name) =>
  (await build({ ...options, entryPoints: [name], write: false })).outputFiles[0].text;
rmSync(site, { recursive: true, force: true });
await build({
  ...options,
  loader: { ".html": "copy" },
  entryPoints: ["main.js", "style.css", "index.html"],
  outdir: site,
});
// Functions of like names have like code, which gzip sees only if they are near. This drops the names too.
const FEATURES = "bulk-memory bulk-memory-opt nontrapping-float-to-int reference-types multivalue";
run(
  process.execPath,
  join(here, "..", "node_modules", "binaryen", "bin", "wasm-opt"),
  join(bindings, "solve_bg.wasm"),
  ...FEATURES.split(" ").map((feature) => `--enable-${feature}`),
  "--reorder-functions-by-name",
  "--output",
  join(site, "solve.wasm"),
);
writePlayer(await bundled("saved.js"), await bundled("style.css"));
writeManual(await bundled("manual.css"));

console.log(`The site is in ${site}`);
if (process.argv.includes("--serve"))
  console.log(`Open ${(await serve()).url}, and stop with Ctrl-C.`);
