// A list or a grid, as pieces that glide between its cells.
import { html, indices, styled } from "./dom.js";

/** A longer list is wrapped. */
const LONGEST_ROW = 24;
/** More pieces of one value than this do not look for the nearest place. */
const MOST_PAIRED = 200;

/** @type {(from: number, to: number, cols: number) => [number, number]} */
const offset = (from, to, cols) => [
  Math.floor(to / cols) - Math.floor(from / cols),
  (to % cols) - (from % cols),
];

/**
 * Whether some cells are others, moved as one.
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} cols
 */
export function isShifted(from, to, cols) {
  const offsets = new Set(from.map((cell, index) => String(offset(cell, to[index], cols))));
  return from.length === to.length && offsets.size === 1;
}

/**
 * Where the pieces of one value go. States do not say which piece is which, so this is a guess.
 * @param {number[]} from The cells that held the value.
 * @param {number[]} to The cells that hold it now.
 * @param {number} cols
 * @returns {Map<number, number>} The old cell for each new one that has one.
 */
function origins(from, to, cols) {
  if (isShifted(from, to, cols)) return new Map(to.map((cell, index) => [cell, from[index]]));

  const [held, holds] = [new Set(from), new Set(to)];
  const found = new Map(to.filter((cell) => held.has(cell)).map((cell) => [cell, cell]));
  const left = from.filter((cell) => !holds.has(cell));
  const arrived = to.filter((cell) => !held.has(cell));
  // Where a piece is taken, the one that moved is the one that jumped over it.
  const sign = left.length > arrived.length ? -1 : 1;
  for (const cell of left.length > MOST_PAIRED ? [] : arrived) {
    left.sort(
      (a, b) =>
        sign * (Math.hypot(...offset(b, cell, cols)) - Math.hypot(...offset(a, cell, cols))),
    );
    const origin = left.pop();
    if (origin !== undefined) found.set(cell, origin);
  }
  return found;
}

/**
 * @param {number} cell
 * @param {number} cols
 */
function sides(cell, cols) {
  const [left, right] = [cell % cols > 0 ? cell - 1 : -1, (cell + 1) % cols > 0 ? cell + 1 : -1];
  return Object.entries({ left, right, up: cell - cols, down: cell + cols });
}

/** @param {string[]} values */
export function cellsByValue(values) {
  /** @type {Map<string, number[]>} */
  const cells = new Map(values.map((value) => [value, []]));
  values.forEach((value, cell) => cells.get(value)?.push(cell));
  return cells;
}

/**
 * @param {Variable} variable
 * @param {(cells: Cell[]) => string[]} read The variable's values in a state.
 * @param {(value: string) => Paint | null} paint `null` leaves a gap.
 * @param {Motion} motion
 * @returns {View & {board: HTMLElement}}
 */
export function createBoard(variable, read, paint, motion) {
  const count = variable.rows * variable.cols;
  const cols =
    variable.rows === 1 && count > LONGEST_ROW
      ? Math.max(16, Math.ceil(Math.sqrt(count)))
      : variable.cols;
  /** @type {(element: HTMLElement, cell: number) => HTMLElement} */
  const place = (element, cell) =>
    styled(element, { row: Math.floor(cell / cols), col: cell % cols });
  const board = html(
    "div",
    { class: "board", role: "img" },
    indices(count).map((cell) => place(html("div", { class: "slot" }), cell)),
  );
  /** @type {string[]} */
  let shown = [];
  /** @type {Map<number, HTMLElement>} */
  let pieces = new Map();

  /** @param {Paint} look */
  function enter({ text, fill, ink }) {
    const face = styled(html("span", { class: "face" }, text), {
      fill,
      text: ink,
      letters: Math.max(1, [...text].length),
    });
    return board.appendChild(
      html("div", { class: shown.length > 0 ? "piece entering" : "piece" }, face),
    );
  }

  /** @type {View["show"]} */
  function show(cells, { before }) {
    const [values, earlier, was] = [read(cells), read(before), cellsByValue(shown)];
    const leaving = new Set(pieces.values());
    /** @type {typeof pieces} */
    const placed = new Map();
    for (const [value, to] of cellsByValue(values)) {
      const look = paint(value);
      if (!look) continue;
      const from = was.get(value) ?? [];
      const found =
        motion !== "none" ? origins(from, to, cols) : new Map(from.map((cell) => [cell, cell]));
      for (const cell of to) {
        const piece = pieces.get(found.get(cell) ?? -1) ?? enter(look);
        piece.classList.toggle("changed", earlier[cell] !== value);
        for (const [side, neighbour] of motion === "blocks" ? sides(cell, cols) : [])
          piece.classList.toggle(`joined-${side}`, values[neighbour] === value);
        placed.set(cell, place(piece, cell));
        leaving.delete(piece);
      }
    }
    for (const piece of leaving) {
      piece.className = "piece leaving";
      setTimeout(() => piece.remove(), 400);
    }
    [shown, pieces] = [values, placed];
    board.setAttribute("aria-label", `${variable.name}: ${values.join(" ")}`);
  }

  const element = styled(html("div", { class: "variable" }, board), {
    cols,
    rows: Math.ceil(count / cols),
  });
  return { element, board, show };
}
