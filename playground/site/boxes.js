// The boxes under the editor, which stand for the command's options. Each shows its own mistakes.
import { html } from "../../src/output/html/script/dom.js";

/** @type {Record<Box, string>} */
const LABELS = {
  start: "Start from this board",
  params: "Params, as name=value on each line",
  scramble: "Scramble: moves to make from the goal",
  data: "Data, with one level or many",
};
const NAMES = /** @type {Box[]} */ (Object.keys(LABELS));
const EXAMPLE_LINES = 3;

/** @type {(name: Box, onEdit: () => void) => {element: HTMLElement, field: HTMLTextAreaElement, mark: (places: Problem["places"]) => void}} */
function createBox(name, onEdit) {
  // A phone would take a board for prose.
  const plain = { spellcheck: "false", autocapitalize: "off", autocorrect: "off" };
  const field = html("textarea", { rows: 1, "aria-label": LABELS[name], ...plain });
  // It lies under the field with the same text, to give it its height and its underlines.
  const mirror = html("div", { class: "mirror", "aria-hidden": "true" });

  /** @param {Problem["places"]} places */
  function mark(places) {
    const text = field.value || field.placeholder;
    let end = 0;
    const parts = places
      .toSorted((a, b) => a.from - b.from)
      .flatMap(({ from, to }) => {
        if (from < end) return [];
        const before = text.slice(end, from);
        return [before, html("mark", {}, text.slice(from, (end = Math.max(to, from + 1))) || " ")];
      });
    mirror.replaceChildren(...parts, `${text.slice(end)} `);
    field.setAttribute("aria-invalid", String(places.length > 0));
  }
  field.addEventListener("input", () => {
    mark([]);
    onEdit();
  });
  const grown = html("div", { class: "box" }, html("div", {}, mirror, field));
  return { element: html("div", {}, html("span", {}, LABELS[name]), grown), field, mark };
}

/** @param {() => void} onEdit */
export function createBoxes(onEdit) {
  const boxes = NAMES.map((name) => createBox(name, onEdit));
  const [start, ...others] = boxes.map((it) => it.element);
  const more = html("details", {}, html("summary", {}, "Params, a scramble or data"), others);

  /** @param {Outline["examples"]} examples */
  function suggest(examples) {
    boxes.forEach(({ field, mark }, index) => {
      const lines = examples[NAMES[index]]?.trimEnd().slice(0, 160).split("\n") ?? [];
      const example = lines.slice(0, EXAMPLE_LINES).join("\n");
      field.placeholder = example && `such as${lines.length > 1 ? "\n" : " "}${example}`;
      if (!field.value) mark([]);
    });
  }

  /** @param {Source} source */
  function open(source) {
    boxes.forEach(({ field, mark }, index) => {
      [field.value, field.placeholder] = [source[NAMES[index]] ?? "", ""];
      mark([]);
    });
    more.open = boxes.slice(1).some((it) => it.field.value);
  }

  /** @param {Problem[]} problems */
  function mark(problems) {
    const places = problems.flatMap((it) => it.places);
    boxes.forEach((box, index) => box.mark(places.filter((it) => it.field === NAMES[index])));
  }

  /** @param {Problem["places"][0]} place */
  function select({ field, from, to }) {
    const box = boxes[NAMES.findIndex((it) => it === field)];
    more.open ||= field !== "start";
    box.field.focus();
    box.field.setSelectionRange(from, to);
  }

  const texts = () =>
    /** @type {Record<Box, string>} */ (
      Object.fromEntries(NAMES.map((name, index) => [name, boxes[index].field.value]))
    );
  return {
    element: html("div", { class: "boxes" }, start, more),
    suggest,
    open,
    mark,
    select,
    texts,
  };
}
