// A whole state: each variable as a board, a token on a map, or a plain value.
import { html, indices, styled } from "./dom.js";
import { createMap, createOverlay } from "./map.js";
import { cellsByValue, createBoard, isShifted } from "./pieces.js";

/** Light enough for dark text. A piece always shows its value too, so no one needs the colours. */
const HUES = [
  "#7dbcf0",
  "#f5b549",
  "#6fd0b0",
  "#e7a1c8",
  "#f2e87a",
  "#f59a78",
  "#b9a9f0",
  "#c3cad6",
];
/** For symbols that are all initials of colours. */
const INITIALS = new Map(
  Object.entries({
    R: "#f58a80",
    O: "#f5a83c",
    Y: "#f2e25c",
    G: "#6fd09a",
    B: "#7dbcf0",
    P: "#c3a5f0",
    W: "#fbfbfb",
  }),
);
const DARK_INK = "#14181f";

/** @param {Cell} cell */
function textOf(cell) {
  return typeof cell === "string" ? cell : `(${cell.join(", ")})`;
}

/**
 * @param {Paint} usual
 * @param {Look | undefined} look
 * @returns {Paint}
 */
function withLook(usual, look) {
  const text = look?.glyph ?? usual.text;
  return look?.color
    ? { text, fill: look.color, ink: look.isLight ? DARK_INK : "#fff" }
    : { ...usual, text };
}

/**
 * Switches are lit or not, numbers run from pale to deep, and each symbol has a hue.
 * @param {string[]} seen The values that the variable takes, without its blank.
 * @returns {(value: string) => Paint}
 */
function usualPaint(seen) {
  const plain = { fill: "var(--card)", ink: "var(--soft)" };
  if (seen.every((value) => ["true", "false", "0", "1"].includes(value))) {
    return (text) =>
      ["false", "0"].includes(text) ? { text, ...plain } : { text, fill: HUES[1], ink: DARK_INK };
  }
  if (seen.every((value) => /^-?\d+$/.test(value))) {
    const sorted = seen.map(Number).sort((a, b) => a - b);
    const [least, spread] = [sorted[0], sorted[sorted.length - 1] - sorted[0] || 1];
    return (text) => {
      const share = Math.min(1, Math.max(0, (Number(text) - least) / spread));
      return { text, fill: `hsl(${198 + 20 * share} 85% ${88 - 22 * share}%)`, ink: DARK_INK };
    };
  }
  const marks = seen.filter((value) => ![".", " ", "#"].includes(value));
  const initials = marks.every((mark) => INITIALS.has(mark)) ? INITIALS : new Map();
  return (text) => {
    if (text === "#") return { text, fill: "#626a7e", ink: "#aab1c2" };
    return marks.includes(text)
      ? { text, fill: initials.get(text) ?? HUES[marks.indexOf(text) % HUES.length], ink: DARK_INK }
      : { text, ...plain };
  };
}

/**
 * The values that a variable takes in the solution, and how they seem to move.
 * @param {Run} run
 * @param {Variable} variable
 * @param {number[]} slots
 */
function history({ start, frames }, { blank, cols }, slots) {
  const now = slots.map((slot) => textOf(start[slot]));
  const seen = new Set(now);
  let [isConserved, areBlocks, hasLargeBlock] = [true, blank !== null, false];
  for (const frame of frames) {
    const changes = frame.changes.filter(([slot]) => slot - slots[0] in now);
    const values = () => changes.map(([slot]) => now[slot - slots[0]]).sort();
    const [taken, before] = [values(), areBlocks ? cellsByValue(now) : null];
    for (const [slot, cell] of changes) seen.add((now[slot - slots[0]] = textOf(cell)));
    isConserved &&= String(taken) === String(values());
    for (const [value, to] of before ? cellsByValue(now) : []) {
      if (value === blank || !taken.includes(value)) continue;
      areBlocks &&= isShifted(before?.get(value) ?? [], to, cols);
      hasLargeBlock ||= to.length > 1;
    }
  }
  seen.delete(blank ?? "");
  /** @type {Motion} */
  const motion =
    areBlocks && hasLargeBlock ? "blocks" : isConserved || blank !== null ? "pieces" : "none";
  return { seen: [...seen], motion };
}

/**
 * @param {Variable} variable
 * @param {(cells: Cell[]) => string[]} read
 * @param {Map<string, Look>} looks
 * @returns {View}
 */
function createChip({ name }, read, looks) {
  const value = html("span", { class: "value" });
  const element = html("div", { class: "chip" }, html("h3", {}, name), value);
  return {
    element,
    show(cells, { before }) {
      const [text] = read(cells);
      const paint = withLook({ text, fill: "none", ink: "var(--ink)" }, looks.get(text));
      styled(value, { fill: paint.fill, text: paint.ink }).textContent = paint.text;
      element.classList.toggle("changed", text !== read(before)[0]);
    },
  };
}

/**
 * @param {Run} run
 * @param {Variable} variable
 * @param {number[]} slots
 * @returns {View & {board?: HTMLElement}}
 */
function createVariable(run, variable, slots) {
  const looks = new Map(run.looks);
  /** @param {Cell[]} cells */
  const read = (cells) => slots.map((slot) => textOf(cells[slot]));
  if (variable.isScalar) return createChip(variable, read, looks);
  const { seen, motion } = history(run, variable, slots);
  const usual = usualPaint(seen);
  /** @param {string} value */
  const paint = (value) =>
    value === variable.blank && !looks.has(value) ? null : withLook(usual(value), looks.get(value));
  const view = createBoard(variable, read, paint, motion);
  if (run.variables.length > 1) view.element.prepend(html("h3", {}, variable.name));
  return view;
}

/**
 * @param {Run} run
 * @param {boolean} showsPath Whether a walker's route is drawn.
 * @returns {View}
 */
export function createStage(run, showsPath) {
  const looks = new Map(run.looks);
  let next = 0;
  const parts = run.variables
    .map((variable) => ({
      variable,
      slots: indices(variable.rows * variable.cols).map(() => next++),
    }))
    .filter(({ slots }) => slots.length > 0);
  const positions = parts.filter(({ slots }) => typeof run.start[slots[0]] !== "string");
  const grid = run.ground
    ? undefined
    : parts.find((part) => part.variable.rows > 1 && !positions.includes(part));
  const area = run.ground ?? (grid && { ...grid.variable, scale: 1 });
  const placed = area ? positions : [];
  const tokens = placed.flatMap(({ variable, slots }, index) => {
    const usual =
      variable.isScalar && placed.length === 1
        ? { text: "", fill: "var(--accent)", ink: "var(--on-accent)" }
        : { text: [...variable.name][0], fill: HUES[index % HUES.length], ink: DARK_INK };
    return slots.map((slot) => ({
      slot,
      paint: withLook(usual, looks.get(variable.name)),
      isRound: variable.isScalar,
    }));
  });
  const walker = showsPath && run.isSolved && tokens.length === 1 ? tokens[0].slot : -1;
  let here = run.start[walker];
  const path =
    walker < 0
      ? []
      : run.frames.map(
          ({ changes }) => (here = changes.find(([slot]) => slot === walker)?.[1] ?? here),
        );
  const overlay = area && tokens.length > 0 ? createOverlay(area, tokens, path) : null;

  /** @type {View[]} */
  const views = run.ground && overlay ? [createMap(run.ground, looks, overlay)] : [];
  for (const part of parts.filter((part) => !placed.includes(part))) {
    const view = createVariable(run, part.variable, part.slots);
    if (part === grid && overlay) view.board?.append(overlay.element);
    views.push(view);
  }
  return {
    element: html(
      "div",
      { class: "stage" },
      views.map((view) => view.element),
    ),
    show(cells, progress) {
      for (const view of views) view.show(cells, progress);
      if (grid) overlay?.show(cells, progress);
    },
  };
}
