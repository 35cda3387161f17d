// The solution, move by move.
import { createPathChart } from "./charts.js";
import { card, html, indices, note, rounded, signed } from "./dom.js";
import { createPlayer } from "./player.js";
import { createStage } from "./stage.js";

/** Moves that the list holds at once. */
const WINDOW = 400;
/** The most milliseconds between two frames of a move's reactions. */
const PAUSE = 220;

/**
 * Gives the shapes of any frame, by making or undoing the changes since the last one asked for.
 * @param {Run} run
 */
function createTimeline({ picture, frames }) {
  /** @type {Set<number>} */
  const shown = new Set();
  let current = -1;
  /** @type {(gone: number[], added: number[]) => void} */
  const apply = (gone, added) => {
    for (const id of gone) shown.delete(id);
    for (const id of added) shown.add(id);
  };
  /** @param {number} index */
  return (index) => {
    for (; current > index; current--)
      apply(frames[current].change.added, frames[current].change.gone);
    while (current < index) apply(frames[++current].change.gone, frames[current].change.added);
    return [...shown].map((id) => picture.shapes[id]);
  };
}

/**
 * The shapes of each state that a move's reactions go through, short of the last.
 * @param {Picture} picture
 * @param {Shape[]} before
 * @param {Frame} frame
 */
function framesBetween({ shapes }, before, { reactions }) {
  return reactions.slice(0, -1).map((change) => {
    const gone = new Set(change.gone.map((id) => shapes[id]));
    return [...before.filter((it) => !gone.has(it)), ...change.added.map((id) => shapes[id])];
  });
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
      html("span", { class: "soft" }, cost && signed(cost)),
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
  const { frames, picture, notes } = run;
  const [stage, shapesAt] = [createStage(picture, `from ${run.start}`), createTimeline(run)];
  stage.shadeExpanded(Infinity);
  const grounds = html("ul", { class: "grounds" });
  /** @param {number} index */
  const explain = (index) =>
    grounds.replaceChildren(...frames[index].grounds.map((it) => html("li", {}, it)));
  if (frames.length === 1 || (run.isFillIn && frames.length === 2)) {
    stage.show(shapesAt(frames.length - 1));
    explain(frames.length - 1);
    const title = frames.length === 1 ? "Start" : "Answer";
    return { element: card(title, stage.element, grounds, note(notes.ground)), chart: null };
  }
  const element = card(run.isFillIn ? "Steps" : "Solution");
  const route = frames.flatMap(({ change }) => change.via);
  let [length, shown, timer] = [0, 0, 0];
  const passed = frames.map(({ change }) => (length += change.via.length));
  const [name, amounts] = [html("strong"), html("span", { class: "soft" })];
  const player = createPlayer(element, frames.length - 1, (index) => {
    const { added, via } = frames[index].change;
    const changed = new Set(
      index > 0 && !run.isFillIn ? added.map((id) => picture.shapes[id]) : [],
    );
    const isNext = index === shown + 1;
    const between = isNext ? framesBetween(picture, shapesAt(shown), frames[index]) : [];
    const glide = parseFloat(getComputedStyle(element).getPropertyValue("--glide")) || 450;
    const pause = Math.min(PAUSE, (1.2 * glide) / between.length);
    const showNext = () => {
      const frame = between.shift();
      stage.show(frame ?? shapesAt(index), { changed, via: isNext && !frame ? via : [] });
      if (frame) timer = setTimeout(showNext, pause);
    };
    clearTimeout(timer);
    showNext();
    stage.trace(route, passed[(shown = index)]);
    const { g, h } = frames[index];
    name.textContent = frames[index].name;
    explain(index);
    list.point(index);
    if (!chart) return;
    amounts.textContent =
      h === null
        ? `g = ${rounded(g)}`
        : `g = ${rounded(g)} · h = ${rounded(h)} · f = ${rounded(h.endsWith("inf") ? h : Number(g) + Number(h))}`;
    chart.point(index);
  });
  const list = createMoveList(frames, player.seek);
  const chart = run.isFillIn ? null : createPathChart(run, player.seek);
  const caption = html("p", { class: "caption", "aria-live": "polite" }, name, amounts);
  const keys = html("p", { class: "note keys" }, "Space plays, ← and → step, Home and End jump.");
  element.append(
    html(
      "div",
      { class: "split" },
      html("div", { class: "column" }, stage.element, caption, player.element, note(notes.ground)),
      html("div", { class: "column" }, list.element, grounds, note(notes.moves), keys),
    ),
  );
  player.seek(run.isFillIn ? frames.length - 1 : 0);
  return { element, chart: chart?.element ?? null };
}
