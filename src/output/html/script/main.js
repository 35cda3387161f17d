// Puts the page together.
import { createLayerChart } from "./charts.js";
import { createComparison } from "./compare.js";
import { html, note } from "./dom.js";
import { forwardKeys } from "./player.js";
import { createReplay } from "./replay.js";
import { createSearch } from "./search.js";

/**
 * @param {HTMLElement} place
 * @param {Run} run
 */
function showRun(place, run) {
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

/** @param {PageData} data */
function showPage({ title, runs, leftOut, comparison }) {
  const description = runs[0]?.description && html("p", { class: "soft" }, runs[0].description);
  const main = document.body.appendChild(
    html("main", {}, html("header", {}, html("h1", {}, title), description)),
  );
  if (comparison) main.append(...createComparison(comparison));
  if (runs.length === 0) return;
  const place = html("div", { class: "run" });
  if (runs.length > 1) {
    const choice = html(
      "select",
      { "aria-label": "Instance" },
      runs.map((run, index) => html("option", {}, `Instance ${index + 1}. ${run.headline}`)),
    );
    choice.addEventListener("change", () => showRun(place, runs[choice.selectedIndex]));
    main.append(html("div", {}, choice, note(leftOut)));
  }
  showRun(main.appendChild(place), runs[0]);
  forwardKeys();
}

showPage(JSON.parse(document.getElementById("data")?.textContent ?? ""));
