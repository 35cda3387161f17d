// Runs `solve`, and opens what it writes in Chromium.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";

import { chromium } from "playwright-core";

import { site } from "../../playground/serve.js";

const target = resolve(process.env.CARGO_TARGET_DIR ?? "target");
export const program = join(target, "debug", "solve");
/** Pages and screenshots are left here to be looked at. */
export const folder = join(target, "pages");
mkdirSync(folder, { recursive: true });

/** @param {string} name */
export function onPath(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((place) => join(place, name))
    .find(existsSync);
}

/** @returns {Promise<import("playwright-core").Browser>} */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
  if (!executablePath) throw new Error("install chromium, or set CHROMIUM to a browser's path");
  return chromium.launch({ executablePath });
}

/**
 * Writes a page.
 * @param {string} name
 * @param {string[]} args
 * @param {number} status The exit code to expect.
 * @returns {{url: string, results: any[]}} The results are what `--json` printed.
 */
export function solve(name, args, status = 0) {
  const path = join(folder, `${name}.html`);
  const run = spawnSync(program, [...args, "--html", path, "--json", "--no-cache"], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (run.status !== status)
    throw new Error(`solve gave ${run.status}: ${run.error ?? run.stderr}`);
  return {
    url: pathToFileURL(path).href,
    results: run.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  };
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {import("playwright-core").BrowserContextOptions} options
 * @returns {Promise<{page: import("playwright-core").Page, troubles: string[]}>} The troubles are errors, dialogs and requests for anything else.
 */
export async function open(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(String(error.stack)));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => troubles.push("a dialog")));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles };
}

/**
 * A link that opens the playground at `url` on a game of a puzzle in TOML.
 * @type {(url: string, text: string, start?: string) => string}
 */
export function linkTo(url, text, start = "") {
  return `${url}#play=${deflateSync(JSON.stringify({ text, start })).toString("base64url")}`;
}

/** @type {(name: string, ...args: string[]) => string} The address of what `solve pack` writes. */
export function pack(name, ...args) {
  const path = join(folder, `${name}.html`);
  const env = { ...process.env, SOLVE_PLAYER: join(site, "player.html") };
  execFileSync(program, ["pack", ...args, "--html", path], { env });
  return pathToFileURL(path).href;
}
