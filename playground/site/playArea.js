// What playing moves and filling in cells have in common: the picture, hints and the solution.
import { card, html, svg } from "../../src/output/html/script/dom.js";
import { showRun } from "../../src/output/html/script/run.js";
import { createStage } from "../../src/output/html/script/stage.js";
import { createEngine } from "./engine.js";
import { button, problemText, progressText } from "./parts.js";

/** For a hint, and for the solution. */
const ASKED_SECONDS = 60;

/** @type {(box: import("./areas.js").Box, kind: string) => SVGElement} */
export const frame = ([x, y, right, bottom], kind) =>
  svg("rect", { class: kind, x, y, width: right - x, height: bottom - y, rx: 12 });

/**
 * @param {Promise<WebAssembly.Module>} module
 * @param {Source} source
 * @param {GameView} first The view of the start.
 * @param {(key: string) => (() => unknown) | undefined} actionFor
 */
export function createPlayArea(module, source, first, actionFor) {
  const [referee, helper] = [createEngine(module), createEngine(module)];
  const stage = createStage(first.picture, "the puzzle");
  const [status, advice] = ["status", "advice"].map((name) =>
    html("p", { class: name, "aria-live": "polite" }),
  );
  const [section, solution] = [card("Play"), html("div", { class: "run", hidden: "" })];
  /** Each action waits for the one before, so that quick keys are neither lost nor misread. */
  let queue = Promise.resolve();
  /** @param {() => unknown} act */
  const later = (act) => void (queue = queue.then(async () => void (await act())));

  /**
   * @template {"hint" | "step" | "solve"} Kind
   * @param {Kind} kind
   * @param {Partial<Question>} game
   */
  async function consult(kind, game) {
    const question = { source, seconds: ASKED_SECONDS, ...game };
    const result = await helper.ask(kind, question, (progress) => {
      if (!("page" in progress)) advice.textContent = progressText(progress, first);
    });
    if (result) advice.textContent = problemText(result.problems ?? []);
    return result?.answer;
  }

  /** @param {Partial<Question>} game It gives the view after that, which is then on show. */
  async function look(game) {
    helper.stop();
    const result = await referee.ask("view", { source, ...game });
    advice.textContent = problemText(result?.problems ?? []);
    return result?.answer;
  }

  /** @type {(view: GameView, via?: Place[]) => void} */
  function draw(view, via = []) {
    stage.fit(view.picture);
    stage.show(
      view.now.added.map((id) => view.picture.shapes[id]),
      { via },
    );
    stage.panels[0]?.canvas.setAttribute("aria-label", view.label);
    status.classList.toggle("solved", view.isSolved);
  }

  const reveal = button("Show the solution", async () => {
    const answer = solution.hidden ? await consult("solve", {}) : undefined;
    solution.hidden = !answer;
    reveal.textContent = answer ? "Hide the solution" : "Show the solution";
    if (!answer) return solution.replaceChildren();
    showRun(solution, answer.page.runs[0]);
    solution.scrollIntoView({ block: "nearest" });
  });
  section.classList.add("game");
  section.tabIndex = -1;
  section.addEventListener("keydown", (event) => {
    const act = actionFor(event.key.length === 1 ? event.key.toLowerCase() : event.key);
    const isTaken = event.target instanceof HTMLSelectElement;
    if (event.altKey || event.ctrlKey || event.metaKey || isTaken || !act) return;
    event.preventDefault();
    later(act);
  });
  return {
    ...{ stage, section, status, advice, reveal, later, consult, look, draw, referee },
    /** A layer over each panel. */
    overlays: stage.panels.map(({ layer }) => layer(Number.MAX_SAFE_INTEGER)),
    element: html("div", { class: "run" }, section, solution),
    focus: () => section.focus({ preventScroll: true }),
    close: () => [referee, helper].forEach((engine) => engine.close()),
  };
}
