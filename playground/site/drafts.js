// Keeps the user's work in the browser, a draft for each file.

const PREFIX = "solve:";

/** A browser may refuse storage, or have none left, and the playground works without. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/**
 * @param {Source} source
 * @returns {boolean} Whether it was kept.
 */
export function keep(source) {
  try {
    const isAsShipped = source.text === GALLERY[source.name] && !source.start;
    localStorage.setItem(`${PREFIX}last`, source.name);
    if (isAsShipped) localStorage.removeItem(PREFIX + source.name);
    else localStorage.setItem(PREFIX + source.name, JSON.stringify(source));
    return true;
  } catch {
    return false;
  }
}

/** The gallery's files, and the drafts of any others. */
export function names() {
  const keys = Object.keys(storage() ?? {}).filter((key) => key.startsWith(PREFIX));
  const drafts = keys.map((key) => key.slice(PREFIX.length)).filter((name) => name !== "last");
  return [...new Set([...Object.keys(GALLERY), ...drafts])];
}

/**
 * The draft of a file, or else the gallery's own.
 * @param {string} name By default, the last that was open.
 * @returns {Source}
 */
export function recall(name = storage()?.getItem(`${PREFIX}last`) ?? "sokoban.toml") {
  const draft = storage()?.getItem(PREFIX + name);
  return draft ? JSON.parse(draft) : { name, text: GALLERY[name] ?? "", start: "" };
}
