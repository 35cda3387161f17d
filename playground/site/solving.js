// The start's picture, and then the solution in the views of `--html`.
import { card, html } from "../../src/output/html/script/dom.js";
import { showRun } from "../../src/output/html/script/run.js";
import { createStage } from "../../src/output/html/script/stage.js";
import { button, progressText } from "./parts.js";

/** How long a search may take that nobody has asked for. */
const UNASKED_SECONDS = 5;

/**
 * @param {ReturnType<typeof import("./engine.js").createEngine>} engine
 * @param {Source} source
 * @param {GameView} view
 * @param {(problems: Problem[]) => void} complain
 */
export function createSolving(engine, source, view, complain) {
  const [stage, place] = [createStage(view.picture, view.label), html("div", { class: "run" })];
  stage.show(view.now.added.map((id) => view.picture.shapes[id]));
  place.append(card("Start", stage.element));
  const status = html("span", { class: "soft", role: "status" });
  const again = button("Solve, with no time limit", () => solve(Infinity));
  const stop = button("Stop", engine.stop);

  /** @param {number} seconds */
  async function solve(seconds) {
    [again.hidden, stop.hidden, status.textContent] = [true, false, "Searching"];
    const result = await engine.ask("solve", { source, seconds }, (progress) => {
      status.textContent = progressText(progress);
    });
    [stop.hidden, status.textContent] = [true, result ? "" : "Stopped."];
    again.hidden = result?.answer?.verdict.isStopped === false;
    if (result?.answer) showRun(place, result.answer.page.runs[0]);
    if (result?.problems) complain(result.problems);
  }
  solve(UNASKED_SECONDS);
  const toolbar = html("div", { class: "toolbar" }, again, stop, status);
  return { element: html("div", { class: "run" }, toolbar, place), focus() {}, close: engine.stop };
}
