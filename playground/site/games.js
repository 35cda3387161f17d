// Keeps games in progress in the browser, by the text of their puzzle.
import { storage } from "./drafts.js";

const PREFIX = "solve-game:";
/** Older games give way, so that there is room for drafts. */
const MOST_GAMES = 40;

/** @typedef {{level: number, solved: number[], games: Record<number, any>, played: number}} Pack */

/** @type {Map<string, Pack>} Those that storage would not take. They last as long as the page. */
const unsaved = new Map();

/** @param {Source} source */
function keyOf({ text, start, data, scramble, params }) {
  const all = JSON.stringify([text, start, data || "", scramble || "", params || ""]);
  // FNV-1a.
  let hash = 0x811c9dc5;
  for (let at = 0; at < all.length; at++) hash = Math.imul(hash ^ all.charCodeAt(at), 0x01000193);
  return `${PREFIX}${all.length}-${hash >>> 0}`;
}

/** @type {(key: string) => Pack} */
function read(key) {
  try {
    const pack = unsaved.get(key) ?? JSON.parse(storage()?.getItem(key) ?? "");
    if (Array.isArray(pack.solved) && pack.games && Number.isInteger(pack.level)) return pack;
  } catch {
    // There is none, or it is damaged.
  }
  return { level: 0, solved: [], games: {}, played: 0 };
}

/** @param {Source} source */
export const progressOf = (source) => read(keyOf(source));

/** @type {(source: Source, change: (pack: Pack) => void) => void} */
export function record(source, change) {
  const [key, pack] = [keyOf(source), { ...progressOf(source), played: Date.now() }];
  change(pack);
  try {
    localStorage.setItem(key, JSON.stringify(pack));
    unsaved.delete(key);
    const keys = Object.keys(localStorage).filter((it) => it.startsWith(PREFIX));
    if (keys.length > MOST_GAMES)
      localStorage.removeItem(keys.sort((a, b) => read(a).played - read(b).played)[0]);
  } catch {
    unsaved.set(key, pack);
  }
}

/** @type {(source: Source) => any} What `keepGame` was last given for the level. */
export const gameOf = (source) => progressOf(source).games[source.level ?? 0];

/** @type {(source: Source, game: unknown, isSolved: boolean) => void} */
export function keepGame(source, game, isSolved) {
  record(source, (pack) => {
    pack.games[(pack.level = source.level ?? 0)] = game;
    if (isSolved && !pack.solved.includes(pack.level)) pack.solved.push(pack.level);
  });
}
