// A puzzle played by hand, with undo, a hint, and the best cost to compare with.
import { card, html, note, rounded, signed, svg } from "../../src/output/html/script/dom.js";
import { showRun } from "../../src/output/html/script/run.js";
import { createStage, partsOf, translation } from "../../src/output/html/script/stage.js";
import { dragged, headed, optionsOf, tapped } from "./controls.js";
import { createEngine } from "./engine.js";
import { button, problemText, progressText } from "./parts.js";

/** For the searches that play starts by itself, and for those that are asked for. */
const SECONDS = { best: 10, asked: 60 };
const MOST_LISTED = 200;
/** @type {Record<string, Place>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP =
  "Tap or drag a piece, or pick a move from the list. Keys: arrows, 1 to 9 for the list, " +
  "U to undo, R to restart, H for a hint.";

/**
 * @param {Promise<WebAssembly.Module>} module
 * @param {Source} source
 * @param {GameView} first The view of the start.
 */
export function createGame(module, source, first) {
  const [referee, judge, helper] = [0, 1, 2].map(() => createEngine(module));
  const stage = createStage(first.picture, "the puzzle");
  const [status, best, advice] = ["status", "best", "advice"].map((name) =>
    html("p", { class: name, "aria-live": "polite" }),
  );
  const [list, solution] = [html("div", { class: "choices" }), html("div", { class: "run" })];
  const ghosts = stage.panels.map(({ layer }) => layer(Number.MAX_SAFE_INTEGER));
  const measure = first.isScored ? "score" : "cost";
  let [view, options, chosen] = [first, optionsOf(first), optionsOf(first).slice(0, 0)];
  let [moves, target] = [/** @type {number[]} */ ([]), /** @type {Verdict | null} */ (null)];
  /** Each action waits for the one before, so that quick keys are neither lost nor misread. */
  let queue = Promise.resolve();
  /** @param {() => unknown} act */
  const later = (act) => void (queue = queue.then(async () => void (await act())));

  function tell() {
    const made = `${rounded(view.length)} ${view.length === 1 ? "move" : "moves"}`;
    const isBest = target?.isBest && target.total === view.total;
    const ending = view.isSolved ? (isBest ? "Solved, as well as can be!" : "Solved!") : "";
    const stuck = !view.isSolved && view.moveCount === 0 ? "No move is left." : "";
    status.textContent = `${made}, ${measure} ${rounded(view.total)}. ${ending}${stuck}`;
    status.classList.toggle("solved", view.isSolved);
  }

  const listed = () => (chosen.length > 0 ? chosen : options).slice(0, MOST_LISTED);

  /** @param {typeof options} some The moves to offer. None offers them all. */
  function offer(some) {
    chosen = some;
    for (const group of ghosts) group.replaceChildren();
    for (const shape of new Set(chosen.flatMap(({ targets }) => targets).slice(0, MOST_LISTED))) {
      const ghost = svg("g", { class: "ghost" }, partsOf(shape));
      ghosts[shape.panel].appendChild(ghost).style.translate = translation(shape.at);
    }
    const buttons = listed().map(({ index }) => {
      const { name, cost } = view.moves[index];
      const shown = view;
      const element = button(name, () => later(() => view === shown && make(index)));
      element.append(html("span", { class: "soft" }, cost !== "1" && ` ${signed(cost)}`));
      return element;
    });
    const more = (chosen.length || view.moveCount) - buttons.length;
    if (list.contains(document.activeElement)) section.focus({ preventScroll: true });
    list.replaceChildren(...buttons, note(more > 0 ? `and ${rounded(more)} more` : null));
  }

  /** @type {(next: GameView, via?: Place[]) => void} */
  function show(next, via = []) {
    [view, options] = [next, optionsOf(next)];
    stage.fit(view.picture);
    stage.show(
      view.now.added.map((id) => view.picture.shapes[id]),
      { via },
    );
    stage.panels[0]?.canvas.setAttribute("aria-label", view.label);
    offer([]);
    tell();
  }

  /** @type {(wanted: number[], via?: Place[]) => Promise<void>} */
  async function go(wanted, via) {
    helper.stop();
    const result = await referee.ask("view", { source, moves: wanted });
    advice.textContent = problemText(result?.problems ?? []);
    if (!result?.answer) return;
    moves = wanted;
    show(result.answer, via);
  }

  /** @param {number} index */
  const make = (index) => go([...moves, index], view.moves[index].change.via);
  /** @param {typeof options} meant */
  const obey = (meant) => (meant.length === 1 ? make(meant[0].index) : offer(meant));
  /** @param {Progress} progress */
  const showProgress = (progress) => void (advice.textContent = progressText(progress));

  async function hint() {
    const question = { source, moves, seconds: SECONDS.asked };
    const result = await helper.ask("hint", question, showProgress);
    if (!result?.answer)
      return void (result && (advice.textContent = problemText(result.problems)));
    const { index, verdict } = result.answer;
    const option = index === null ? undefined : options[index];
    if (option) offer([option]);
    advice.textContent = option
      ? `Try ${view.moves[option.index].name}.`
      : verdict.total !== null || verdict.isStopped
        ? verdict.headline
        : "There is no way to the goal from here.";
  }

  async function reveal() {
    const result = await helper.ask("solve", { source, seconds: SECONDS.asked }, showProgress);
    if (result) advice.textContent = problemText(result.problems ?? []);
    if (result?.answer) showRun(solution, result.answer.page.runs[0]);
  }

  /** @type {Record<string, () => unknown>} */
  const keys = {
    u: () => go(moves.slice(0, -1)),
    r: () => go([]),
    h: () => void hint(),
    Escape: () => offer([]),
  };
  [keys.z, keys.Backspace] = [keys.u, keys.u];
  for (const [key, way] of Object.entries(ARROWS))
    keys[key] = () => obey(headed(chosen.length > 1 ? chosen : options, way));
  for (let digit = 1; digit <= 9; digit++)
    keys[digit] = () => obey(listed().slice(digit - 1, digit));

  stage.panels.forEach(({ canvas }, panel) => {
    /** @type {(event: PointerEvent) => {panel: number, at: Place}} */
    const spot = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
        canvas.getScreenCTM()?.inverse(),
      );
      return { panel, at: [x, y] };
    };
    canvas.addEventListener("pointerdown", (down) => {
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointerup = (up) => {
        canvas.onpointerup = null;
        const [from, to] = [spot(down), spot(up)];
        const isDrag = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 16;
        later(() => obey(isDrag ? dragged(options, from, to) : tapped(options, chosen, to)));
      };
    });
  });

  const actions = [
    button("Undo", () => later(keys.u)),
    button("Restart", () => later(keys.r)),
    button("Hint", () => later(keys.h)),
    button("Show the solution", reveal),
  ];
  const section = card(
    "Play",
    stage.element,
    html("div", { class: "caption" }, status, best),
    html("div", { class: "toolbar" }, actions),
    advice,
    list,
    note(HELP),
  );
  section.classList.add("game");
  section.tabIndex = -1;
  section.addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    later(keys[key]);
  });
  show(first);
  judge.ask("best", { source, seconds: SECONDS.best }).then((result) => {
    target = result?.answer?.verdict ?? null;
    const known = target?.isBest ? `The best ${measure} is` : `The best ${measure} found is`;
    best.textContent = target?.total
      ? `${known} ${rounded(target.total)}.`
      : target && !target.isStopped
        ? target.headline
        : `The best ${measure} is not known.`;
    tell();
  });
  return {
    element: html("div", { class: "run" }, section, solution),
    focus: () => section.focus({ preventScroll: true }),
    close: () => [referee, judge, helper].forEach((engine) => engine.close()),
  };
}
