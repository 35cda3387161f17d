// Small parts that the playground and a saved page share.
import { html, rounded } from "../../src/output/html/script/dom.js";

/**
 * @param {string} label
 * @param {() => void} act
 */
export function button(label, act) {
  const element = html("button", { class: "action" }, label);
  element.addEventListener("click", act);
  return element;
}

/** @param {Progress} progress */
export function progressText(progress) {
  if ("tables" in progress) return `Building tables: ${Math.round(100 * progress.tables)}%`;
  return `Searching: ${rounded(progress.states)} states expanded`;
}

/** @param {string} text Names in it stand between backticks. */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/** @param {Problem[]} problems */
export function problemText(problems) {
  return problems.find((problem) => !problem.isWarning)?.message ?? "";
}
