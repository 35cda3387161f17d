// Times the playground beside the command: `npm run site && node playground/measure.js PATH-OF-SOLVE`.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { folder, launch, linkTo } from "../tests/browser/harness.js";
import { FETCHED, serve, site } from "./serve.js";

const ROUNDS = 5;
/** A gallery file, a change to it, and a heuristic that builds no table. */
const SEARCHES = [
  ["fifteen.toml", "manhattan", ["", ""]],
  ["hanoi.toml", "zero", ["discs = 5", "discs = 12"]],
  ["klotski.toml", "zero", ["", ""]],
];

const [program, browser, server] = [process.argv[2], await launch(), await serve()];
/** @type {(measure: () => Promise<number> | number) => Promise<number>} */
async function best(measure) {
  let least = Infinity;
  for (let round = 0; round < ROUNDS; round++) least = Math.min(least, await measure());
  return least;
}

const sizes = FETCHED.map((name) => gzipSync(readFileSync(join(site, name))).length);
console.log(`Download, with gzip: ${(sizes.reduce((a, b) => a + b) / 1e6).toFixed(2)} MB`);

const first = await best(async () => {
  const page = await browser.newPage();
  await page.addInitScript(() =>
    new MutationObserver(() => {
      if (document.querySelector(".headline")) window.solvedAt ??= performance.now();
    }).observe(document, { childList: true, subtree: true }),
  );
  await page.goto(server.url);
  const at = await (await page.waitForFunction(() => window.solvedAt)).jsonValue();
  await page.close();
  return at;
});
console.log(`From the request to the first solution: ${first.toFixed(0)} ms`);

console.log("Nanoseconds for each state generated, in the command and in the browser:");
const page = await browser.newPage();
await page.addInitScript(() => {
  const Plain = Worker;
  // A game begins with a search for the best cost, which is not recorded for the views.
  window.Worker = class extends Plain {
    constructor(/** @type {string} */ url) {
      super(url);
      this.addEventListener("message", ({ data }) => (window.verdict ??= data.answer?.verdict));
    }
  };
});
for (const [name, heuristic, [from, to]] of SEARCHES) {
  const rules = readFileSync(join("puzzles", name), "utf8").replace(from, to);
  const text = rules.replace('heuristic = "auto"', `heuristic = "${heuristic}"`);
  const path = join(folder, name);
  writeFileSync(path, text);
  const command = await best(() => {
    const { stats } = JSON.parse(
      execFileSync(program, [path, "--json", "--threads", "1"], { maxBuffer: 1 << 28 }),
    );
    return stats.search_seconds / stats.generated;
  });
  const web = await best(async () => {
    await page.goto("about:blank");
    await page.goto(linkTo(server.url, text));
    const { seconds, generated } = await (
      await page.waitForFunction(() => window.verdict)
    ).jsonValue();
    return seconds / generated;
  });
  console.log(
    name,
    ...[command, web].map((it) => (1e9 * it).toFixed(0)),
    `×${(web / command).toFixed(1)}`,
  );
}
await Promise.all([browser.close(), server.stop()]);
