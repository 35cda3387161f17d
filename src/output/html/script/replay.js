// The solution, move by move.
import { createPathChart } from "./charts.js";
import { card, html, indices, note, rounded } from "./dom.js";
import { createPlayer } from "./player.js";
import { createStage } from "./stage.js";

/** Moves that the list holds at once. */
const WINDOW = 400;

/**
 * Gives the state of any frame, by making or undoing the changes since the last one asked for.
 * @param {Run} run
 */
function createTimeline({ start, frames }) {
  const cells = [...start];
  /** @type {Frame["changes"][]} */
  const undos = [];
  /** @param {Frame["changes"]} changes */
  const apply = (changes) => changes.forEach(([slot, cell]) => (cells[slot] = cell));
  /** @param {number} index */
  return (index) => {
    while (undos.length > index) apply(undos.pop() ?? []);
    while (undos.length < index) {
      const { changes } = frames[undos.length + 1];
      undos.push(changes.map(([slot]) => [slot, cells[slot]]));
      apply(changes);
    }
    return [...cells];
  };
}

/**
 * @param {Frame[]} frames
 * @param {(index: number) => void} seek
 */
function createMoveList(frames, seek) {
  const element = html("ol", { class: "moves", "aria-label": "Moves" });
  let [first, buttons] = [0, /** @type {HTMLElement[]} */ ([])];

  /** @param {number} index */
  function row(index) {
    const { name, cost } = frames[index];
    const button = html(
      "button",
      { tabindex: -1 },
      html("span", { class: "soft" }, index > 0 && rounded(index)),
      html("span", {}, name),
      html("span", { class: "soft" }, cost && `+${rounded(cost)}`.replace("+-", "−")),
    );
    button.addEventListener("click", () => seek(index));
    return button;
  }

  /** @param {number} index */
  function point(index) {
    if (!buttons[index - first]) {
      if (element.contains(document.activeElement)) element.closest("section")?.focus();
      first = Math.max(0, Math.min(frames.length - WINDOW, index - WINDOW / 2));
      buttons = indices(Math.min(WINDOW, frames.length)).map((offset) => row(first + offset));
      element.replaceChildren(...buttons.map((button) => html("li", {}, button)));
    }
    element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    buttons[index - first].setAttribute("aria-current", "step");
    element.scrollTop = buttons[index - first].offsetTop - element.clientHeight / 2;
  }
  return { element, point };
}

/**
 * @param {Run} run
 * @returns {{element: HTMLElement, chart: HTMLElement | null}}
 */
export function createReplay(run) {
  const { frames, start, notes } = run;
  const stage = createStage(run, true);
  if (frames.length === 1) {
    stage.show(start, { before: start });
    return { element: card("Start", stage.element, note(notes.ground)), chart: null };
  }
  const [element, stateAt] = [card("Solution"), createTimeline(run)];
  const [name, amounts] = [html("strong"), html("span", { class: "soft" })];
  const player = createPlayer(element, frames.length - 1, (index) => {
    const before = stateAt(Math.max(0, index - 1));
    stage.show(stateAt(index), { before, moves: index });
    const { g, h } = frames[index];
    name.textContent = frames[index].name;
    amounts.textContent =
      h === null
        ? `g = ${rounded(g)}`
        : `g = ${rounded(g)} · h = ${rounded(h)} · f = ${rounded(h === "inf" ? h : Number(g) + Number(h))}`;
    list.point(index);
    chart.point(index);
  });
  const [list, chart] = [createMoveList(frames, player.seek), createPathChart(frames, player.seek)];
  const caption = html("p", { class: "caption", "aria-live": "polite" }, name, amounts);
  const keys = html("p", { class: "note keys" }, "Space plays, ← and → step, Home and End jump.");
  element.append(
    html(
      "div",
      { class: "split" },
      html("div", { class: "column" }, stage.element, caption, player.element, note(notes.ground)),
      html("div", { class: "column" }, list.element, note(notes.moves), keys),
    ),
  );
  player.seek(0);
  return { element, chart: chart.element };
}
