// Keeps the user's work in the browser. A tab replaces only what it last read or wrote itself, and
// otherwise takes a new name, so no draft is ever written over by another.

/**
 * A puzzle that is open in this tab. A link's has only the fields of a `Source`.
 * @typedef {Source & DraftDetails} Draft
 * @typedef {object} DraftDetails
 * @property {string | null} [stored] What this tab last saw in storage under the name.
 * @property {number} [edited] The time of the last edit.
 * @property {boolean} [isDamaged]
 */

const PREFIX = "solve:";
const LAST = "last";
const FIRST_FILE = "sokoban.toml";

/** @type {Set<Draft>} The drafts that storage would not take. They last as long as the page. */
const unsaved = new Set();

/** @type {(source: Source) => Partial<Source>} The boxes beside the start that are not empty. */
export function extrasOf({ data, scramble, params }) {
  const all = Object.entries({ data, scramble, params });
  return Object.fromEntries(all.filter(([, text]) => text && typeof text === "string"));
}

export const hasUnsaved = () => unsaved.size > 0;

/** @param {string} name */
const unsavedAs = (name) => [...unsaved].find((draft) => draft.name === name);

/** A browser may refuse storage, and the playground works without. */
export function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** @param {string} name */
const read = (name) => storage()?.getItem(PREFIX + name) ?? null;

/** @type {(name: string, value: string) => boolean} It fails if storage is full or refused. */
function write(name, value) {
  try {
    localStorage.setItem(PREFIX + name, value);
    return true;
  } catch {
    return false;
  }
}

/** The names of all drafts. */
export function names() {
  const keys = Object.keys(storage() ?? {}).filter((key) => key.startsWith(PREFIX));
  const stored = keys.map((key) => key.slice(PREFIX.length)).filter((name) => name !== LAST);
  return [...new Set([...stored, ...[...unsaved].map((draft) => draft.name)])];
}

/** @param {string} name */
const exists = (name) => Object.hasOwn(GALLERY, name) || names().includes(name);

/** @param {string} name If it is taken, it gets a number, as in `shared (2).toml`. */
function freeName(name) {
  let free = name;
  for (let number = 2; exists(free); number++)
    free = name.replace(/( \(\d+\))?(\.\w+)?$/, ` (${number})$2`);
  return free;
}

/** @type {(name: string) => Draft} The gallery's own file. */
export const shipped = (name) => ({ name, text: GALLERY[name], start: "", stored: null });

/** @param {Draft} draft */
export const isAsShipped = (draft) =>
  draft.text === GALLERY[draft.name] && !draft.start && Object.keys(extrasOf(draft)).length === 0;

/** @param {Draft} draft Whether its name still stands for it, and for no other text. */
export function ownsName(draft) {
  const other = unsavedAs(draft.name);
  return other ? other === draft : read(draft.name) === draft.stored;
}

/** @param {Draft} draft Whether it is one of those that `names` gives. */
export const isListed = (draft) => ownsName(draft) && names().includes(draft.name);

/** @param {Draft} draft */
export function remove(draft) {
  unsaved.delete(draft);
  if (ownsName(draft)) storage()?.removeItem(PREFIX + draft.name);
  draft.stored = null;
}

/** @param {Draft} draft It may get a new name. */
export function keep(draft) {
  if (isAsShipped(draft)) return remove(draft);
  unsaved.delete(draft);
  if (!ownsName(draft)) [draft.name, draft.stored] = [freeName(draft.name), null];
  const { name, text, start, edited } = draft;
  const json = JSON.stringify({ name, text, start, edited, ...extrasOf(draft) });
  if (write(name, json)) draft.stored = json;
  else unsaved.add(draft);
}

/** @param {Draft} open It is kept anew if it is gone from storage, as is all that is unsaved. */
export function keepAgain(open) {
  if (open.stored && !ownsName(open)) keep(open);
  for (const draft of [...unsaved]) keep(draft);
}

/**
 * What is stored stays until the copy is, too.
 * @param {Draft} draft
 * @param {string} name It gets a number if it is taken, as the draft's own is.
 */
export function rename(draft, name) {
  const old = { ...draft };
  [draft.name, draft.stored] = [name, undefined];
  keep(draft);
  if (!unsaved.has(draft)) remove(old);
}

/** @param {string} name The file that a new tab opens. */
export function setLast(name) {
  write(LAST, name);
}

/** @type {(name: string, stored: string) => Draft} */
function parse(name, stored) {
  try {
    const fields = JSON.parse(stored);
    const { text, start = "", edited } = fields;
    if (typeof text === "string" && typeof start === "string")
      return {
        name,
        text,
        start,
        stored,
        edited: Number(edited) || undefined,
        ...extrasOf(fields),
      };
  } catch {
    // It is shown as it is, for the user to mend.
  }
  return { name, text: stored, start: "", stored, isDamaged: true };
}

/**
 * The draft of a file, or else the gallery's own.
 * @param {string} name By default, the last that was open.
 * @returns {Draft}
 */
export function recall(name = read(LAST) ?? FIRST_FILE) {
  if (!exists(name)) return recall(FIRST_FILE);
  const stored = read(name);
  return unsavedAs(name) ?? (stored === null ? shipped(name) : parse(name, stored));
}
