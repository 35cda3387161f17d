// A puzzle as a link, and as a page of its own.
import { extrasOf } from "./drafts.js";
import { pack, unpack } from "./packing.js";

const LARGEST_LINK = 1 << 20;
/** Where the player's page has no puzzle yet. `solve pack` fills it too. */
const GAP = '<script id="source" type="application/json">';

/** Whether the page's address leads anywhere from another machine. */
export const isLocal = () =>
  /^(localhost|.*\.localhost|127\..*|\[::1\]|0\.0\.0\.0|)$/.test(location.hostname);

/** @param {Source} source It gives `null` if that is too large. */
export async function linkTo(source) {
  const [url, { name, text, start }] = [new URL(location.href), source];
  const [isRon, isGame] = [name.endsWith(".ron"), name.endsWith(".txt") || undefined];
  const json = new Blob([JSON.stringify({ isRon, isGame, text, start, ...extrasOf(source) })]);
  url.hash = `play=${await pack(json)}`;
  return json.size > LARGEST_LINK ? null : url.href;
}

/**
 * The puzzle in the page's own address, if it has one. It throws if that is damaged or too large.
 * @returns {Promise<Source | null>}
 */
export async function fromLink() {
  if (!location.hash.startsWith("#play=")) return null;
  const bytes = await unpack(location.hash.slice("#play=".length), LARGEST_LINK);
  const fields = JSON.parse(new TextDecoder().decode(bytes));
  const { isRon, isGame, text, start } = fields;
  if (typeof text !== "string" || typeof start !== "string") throw new TypeError("no puzzle");
  const name = `shared.${isGame ? "txt" : isRon ? "ron" : "toml"}`;
  return { name, text, start, ...extrasOf(fields) };
}

/**
 * One file that plays the puzzle, with the solver inside it. It throws if that cannot be fetched.
 * @param {Source} source
 */
export async function pageOf(source) {
  const [before, after] = (await (await fetch("player.html")).text()).split(`${GAP}null`);
  if (after === undefined) throw new Error("the host did not give the player");
  // Within a script element, only a `<` can end the text.
  const json = JSON.stringify(source).replaceAll("<", "\\u003c");
  return new Blob([before, GAP, json, after], { type: "text/html" });
}
