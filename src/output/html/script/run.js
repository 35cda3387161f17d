// One instance: its verdict, its solution, its charts and its search.
import { createLayerChart } from "./charts.js";
import { html, note } from "./dom.js";
import { createReplay } from "./replay.js";
import { createSearch } from "./search.js";

/**
 * @param {HTMLElement} place
 * @param {Run} run
 */
export function showRun(place, run) {
  const figures = run.figures.map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value)),
  );
  const verdict = html(
    "div",
    {},
    html("p", { class: "headline" }, run.headline),
    html(
      "p",
      { class: "soft" },
      run.qualification
        .split("`")
        .map((part, index) => (index % 2 ? html("code", {}, part) : part)),
    ),
    note(run.method),
    note(run.notes.picture),
  );
  const replay = createReplay(run);
  const search = run.search && createSearch(run, run.search);
  place.replaceChildren(
    html("div", { class: "summary" }, verdict, html("dl", { class: "figures" }, figures)),
    replay.element,
    html("div", { class: "pair" }, replay.chart, run.layers.length > 0 && createLayerChart(run)),
  );
  if (search) place.append(search.element);
  search?.start();
}
