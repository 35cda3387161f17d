// The menu of files: the user's drafts, and then the rest of the gallery.
import { html } from "../../src/output/html/script/dom.js";
import { names, ownsName, recall } from "./drafts.js";

/** No file has this name. */
export const LINK = "#";
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {import("./drafts.js").Draft} draft */
function label({ name, text, edited, isDamaged }) {
  // A draft need not parse, so its title is only looked for.
  const title = text.match(/\bname *[=:] *(["'])(.{1,60}?)\1/)?.[2];
  const time = new Date(edited ?? NaN);
  const details = isDamaged ? ["damaged"] : [title, time.getTime() && TIME.format(time)];
  return [name, ...details].filter(Boolean).join(" · ");
}

/** @type {(value: string, text?: string) => HTMLOptionElement} */
const option = (value, text = value) => html("option", { value }, text);

/** @type {(label: string, options: HTMLOptionElement[]) => HTMLElement[]} */
const group = (label, options) => (options.length ? [html("optgroup", { label }, options)] : []);

/**
 * @param {HTMLSelectElement} menu
 * @param {import("./drafts.js").Draft} open
 * @param {boolean} hasLink Whether this tab has left a link that it can go back to.
 */
export function fillMenu(menu, open, hasLink) {
  const drafts = names().sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const gallery = Object.keys(GALLERY).filter((name) => !drafts.includes(name));
  menu.replaceChildren(
    ...(hasLink ? [option(LINK, "The puzzle from the link")] : []),
    ...group(
      "Your drafts",
      drafts.map((name) => option(name, label(recall(name)))),
    ),
    ...group(
      "Gallery",
      gallery.map((name) => option(name)),
    ),
  );
  if (ownsName(open)) {
    menu.value = open.name;
  } else {
    // It is a link's puzzle, or a gallery file whose draft is not the text on show.
    menu.prepend(option("", `${open.name} · unchanged`));
    menu.value = "";
  }
}
