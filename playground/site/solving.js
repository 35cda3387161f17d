// The start's picture, and then the solution in the views of `--html`.
import { card, html } from "../../src/output/html/script/dom.js";
import { showRun } from "../../src/output/html/script/run.js";
import { createStage } from "../../src/output/html/script/stage.js";
import { boundText, button, progressText } from "./parts.js";

/** How long a search may take that nobody has asked for, and a quick one. */
const SECONDS = { unasked: 5, quick: 10 };

/**
 * @param {ReturnType<typeof import("./engine.js").createEngine>} engine
 * @param {Source} source
 * @param {GameView} view
 * @param {(problems: Problem[]) => void} complain
 */
export function createSolving(engine, source, view, complain) {
  const [stage, place] = [createStage(view.picture, view.label), html("div", { class: "run" })];
  stage.show(view.now.added.map((id) => view.picture.shapes[id]));
  const start = place.appendChild(card("Start", stage.element));
  const [status, explanation] = [html("span", { class: "soft", role: "status" }), html("pre")];
  const how = html("details", { hidden: "" }, html("summary", {}, "Explanation"), explanation);
  const again = button("Solve, with no time limit", () => solve(Infinity));
  const quick = button("Find a good solution quickly", () => solve(SECONDS.quick, "quick"));
  const count = button("Count the solutions", () => solve(Infinity, "count"));
  const steps = button("Show the steps", () => solve(Infinity, "steps"));
  const stop = button("Stop", engine.stop);

  /** @type {(bound: string, page: PageData | undefined) => void} What a stopped search had found. */
  function showStopped(bound, page) {
    const run = page?.runs[0];
    const total = run?.frames.at(-1)?.g;
    const best = run ? ` Best ${view.isScored ? "score" : "solution"} so far: ${total}.` : "";
    const headline = `Stopped.${best}${bound && ` ${bound}.`}`;
    const qualification = "A better solution may exist.";
    if (run) showRun(place, { ...run, headline, qualification, method: "", figures: [] });
    else place.replaceChildren(html("p", { class: "headline" }, headline), start);
  }

  /** @type {(seconds: number, mode?: Question["mode"]) => Promise<void>} */
  async function solve(seconds, mode) {
    again.hidden = quick.hidden = count.hidden = steps.hidden = how.hidden = true;
    [stop.hidden, status.textContent] = [false, "Searching"];
    place.classList.toggle("stale", Boolean(place.querySelector(".headline")));
    let [bound, page] = ["", /** @type {PageData | undefined} */ (undefined)];
    const result = await engine.ask("solve", { source, seconds, mode }, (progress) => {
      if ("page" in progress) return void (page = progress.page);
      bound = boundText(progress, view) || bound;
      status.textContent = progressText(progress, view);
    });
    place.classList.remove("stale");
    [stop.hidden, status.textContent] = [true, result ? "" : "Stopped."];
    const verdict = result?.answer?.verdict;
    again.hidden = verdict?.isStopped === false;
    quick.hidden = again.hidden || Boolean(view.isFillIn);
    count.hidden = !verdict?.total || verdict.isStopped || mode === "count";
    steps.hidden = !view.isFillIn || !verdict?.total || mode === "steps";
    [how.hidden, explanation.textContent] = [!verdict, verdict?.explanation.trim() ?? ""];
    if (result?.answer) showRun(place, result.answer.page.runs[0]);
    else if (result) place.replaceChildren(start);
    else showStopped(bound, page);
    if (result?.problems) complain(result.problems);
  }
  solve(SECONDS.unasked);
  const toolbar = html("div", { class: "toolbar" }, again, quick, count, steps, stop, status);
  const element = html("div", { class: "run" }, toolbar, place, how);
  return { element, focus() {}, close: engine.stop };
}
