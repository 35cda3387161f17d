// Puts the page together.
import { createComparison } from "./compare.js";
import { html, note } from "./dom.js";
import { forwardKeys, onChosen } from "./player.js";
import { showRun } from "./run.js";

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
      runs.map((run) => html("option", {}, `Instance ${run.number}. ${run.headline}`)),
    );
    onChosen(choice, () => showRun(place, runs[choice.selectedIndex]));
    main.append(html("div", {}, choice, note(leftOut)));
  }
  showRun(main.appendChild(place), runs[0]);
  forwardKeys();
}

showPage(JSON.parse(document.getElementById("data")?.textContent ?? ""));
