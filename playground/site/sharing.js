// A puzzle as a link, and as a page of its own.
import { html } from "../../src/output/html/script/dom.js";
import { pack, unpack } from "./packing.js";

export const LARGEST_LINK = 1 << 20;
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; " +
  "worker-src blob:; img-src data:";

/** @param {Source} source */
export async function linkTo({ name, text, start }) {
  const url = new URL(location.href);
  const [isRon, isGame] = [name.endsWith(".ron"), name.endsWith(".txt") || undefined];
  url.hash = `play=${await pack(JSON.stringify({ isRon, isGame, text, start }))}`;
  return url.href;
}

/**
 * The puzzle in the page's own address, if it has one. It throws if that is damaged or too large.
 * @returns {Promise<Source | null>}
 */
export async function fromLink() {
  if (!location.hash.startsWith("#play=")) return null;
  const bytes = await unpack(location.hash.slice("#play=".length), LARGEST_LINK);
  const { isRon, isGame, text, start } = JSON.parse(new TextDecoder().decode(bytes));
  if (typeof text !== "string" || typeof start !== "string") throw new TypeError("no puzzle");
  return { name: `shared.${isGame ? "txt" : isRon ? "ron" : "toml"}`, text, start };
}

/**
 * One file that plays the puzzle, with the solver inside it.
 * @param {Source} source
 */
export async function pageOf(source) {
  const [script, style, module] = await Promise.all(
    ["saved.js", "style.css", "solve.wasm"].map((name) => fetch(name)),
  );
  const data = { source, module: await pack(await module.blob()) };
  const head = html(
    "head",
    {},
    html("meta", { charset: "utf-8" }),
    html("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    html("meta", { "http-equiv": "Content-Security-Policy", content: POLICY }),
    html("link", { rel: "icon", href: "data:," }),
    html("style", {}, await style.text()),
  );
  // Within a script element, only a `<` can end the text.
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  const body = html(
    "body",
    {},
    html("script", { id: "data", type: "application/json" }, json),
    html("script", { type: "module" }, await script.text()),
  );
  // eslint-disable-next-line no-restricted-properties -- It is read, and not set.
  const markup = html("html", { lang: "en" }, head, body).outerHTML;
  return new Blob(["<!doctype html>\n", markup], { type: "text/html" });
}
