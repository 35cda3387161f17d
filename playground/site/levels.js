// The levels of a pack: their titles, which are solved, and the way to the next.
import { html } from "../../src/output/html/script/dom.js";
import { onChosen } from "../../src/output/html/script/player.js";
import { progressOf, record } from "./games.js";
import { button } from "./parts.js";

/** @param {(level: number) => void} open */
export function createLevels(open) {
  const [menu, tally] = [
    html("select", { "aria-label": "Level" }),
    html("span", { class: "soft" }),
  ];
  const next = button("Next level", () => choose(menu.selectedIndex + 1));
  const element = html("div", { class: "toolbar levels", hidden: "" }, menu, next, tally);
  let [source, titles] = [
    /** @type {Source | null} */ (null),
    /** @type {Outline["titles"]} */ ([]),
  ];

  /** @param {number} level */
  function choose(level) {
    if (source) record((source = { ...source, level }), (pack) => (pack.level = level));
    refresh();
    open(level);
  }

  function refresh() {
    element.hidden = titles.length < 2;
    if (!source) return;
    const { solved } = progressOf(source);
    const options = titles.map((title, level) => {
      const name = title ? `${level + 1}. ${title}` : `Level ${level + 1}`;
      return html("option", {}, name, solved.includes(level) && " ✓");
    });
    menu.replaceChildren(...options);
    menu.selectedIndex = Math.min(source.level ?? 0, titles.length - 1);
    next.disabled = menu.selectedIndex === titles.length - 1;
    next.classList.toggle("due", !next.disabled && solved.includes(menu.selectedIndex));
    tally.textContent = `${solved.length} of ${titles.length} solved`;
  }

  /** @type {(shown: Source, all: Outline["titles"]) => void} */
  function show(shown, all) {
    [source, titles] = [shown, all];
    refresh();
  }
  onChosen(menu, () => choose(menu.selectedIndex));
  return { element, show, refresh };
}
