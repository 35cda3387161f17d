// The text of the puzzle, with its problems underlined and listed.
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { html, note } from "../../src/output/html/script/dom.js";
import { assistance } from "./assistance.js";
import { editing } from "./editing.js";
import { withCode } from "./parts.js";

/**
 * @param {Parameters<typeof assistance>[0]} engine For completion and hover.
 * @param {() => void} onEdit
 * @param {(place: Problem["places"][0]) => void} goToBox
 */
export function createEditor(engine, onEdit, goToBox) {
  const list = html("ul", { class: "problems", "aria-label": "Problems", "aria-live": "polite" });
  const view = new EditorView();

  /** @param {Source} source It has a history of its own, so undo never brings back another file. */
  function open({ name, text }) {
    const extensions = [
      editing,
      assistance(engine, name),
      lintGutter(),
      syntaxHighlighting(classHighlighter),
      name.endsWith(".toml") ? StreamLanguage.define(toml) : [],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Puzzle file" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
    view.setState(EditorState.create({ doc: text, extensions }));
  }

  /** @param {string} text Undo takes this back. */
  function replace(text) {
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
  }

  /** @param {Problem} problem */
  function row({ message, isWarning, help, places: [place] }) {
    const isInBox = place && place.field !== "text";
    const line = isInBox
      ? `In the ${place.field}: `
      : place && `Line ${view.state.doc.lineAt(place.from).number}: `;
    const title = html("button", {}, line, withCode(message));
    title.addEventListener("click", () => {
      if (isInBox) return goToBox(place);
      if (place) view.dispatch({ selection: { anchor: place.from }, scrollIntoView: true });
      view.focus();
    });
    const details = [place?.label, ...(help?.split("\n") ?? [])].map((text) => note(text ?? null));
    return html("li", { class: isWarning ? "warning" : "error" }, title, details);
  }

  /** @param {Problem[]} problems Of the text as it is now. */
  function mark(problems) {
    const marks = problems.flatMap(({ message, isWarning, help, places }) =>
      // A mistake in a box is not the file's, though the file may have a part in it.
      (places[0]?.field === "text" ? places.filter((it) => it.field === "text") : []).map(
        ({ from, to, label }, index) => ({
          from,
          to,
          severity: /** @type {"info" | "warning" | "error"} */ (
            index > 0 ? "info" : isWarning ? "warning" : "error"
          ),
          message: index > 0 ? label : [message, label, help].filter(Boolean).join("\n"),
        }),
      ),
    );
    view.dispatch(setDiagnostics(view.state, marks));
    list.replaceChildren(...problems.map(row));
  }
  return { element: view.dom, list, open, replace, mark, text: () => view.state.doc.toString() };
}
