// Small parts that the playground and a saved page share.
import { html, rounded } from "../../src/output/html/script/dom.js";

/** @type {Record<string, Place>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * @param {string} label
 * @param {() => void} act
 */
export function button(label, act) {
  const element = html("button", { class: "action" }, label);
  element.addEventListener("click", act);
  return element;
}

/** @type {(progress: Progress, view: GameView) => string} It is empty if there is no bound. */
export function boundText(progress, { isScored, isFillIn }) {
  if (isFillIn || "tables" in progress) return "";
  return isScored ? `Upper bound: ${progress.score}` : `Lower bound: ${progress.cost}`;
}

/** @type {(progress: Progress, view: GameView) => string} */
export function progressText(progress, view) {
  if ("tables" in progress) return `Building tables: ${Math.round(100 * progress.tables)}%`;
  return `Searching: ${rounded(progress.states)} states expanded. ${boundText(progress, view)}`;
}

/** @param {string} text Names in it stand between backticks. */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/** @param {Problem[]} problems */
export function problemText(problems) {
  return problems.find((problem) => !problem.isWarning)?.message ?? "";
}
