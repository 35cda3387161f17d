// Completion and hover in the editor, from the code that the language server runs.
import { autocompletion } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";

import { html } from "../../src/output/html/script/dom.js";
import { withCode } from "./parts.js";

const WORD = /^[\p{L}\p{N}_]*$/u;

/**
 * @param {ReturnType<typeof import("./engine.js").createEngine>} engine It serves nothing else.
 * @param {string} name The file's.
 */
export function assistance(engine, name) {
  /** @type {(state: import("@codemirror/state").EditorState, at: number) => Question} */
  const question = (state, at) => ({ source: { name, text: state.doc.toString(), start: "" }, at });

  /** @param {import("@codemirror/autocomplete").CompletionContext} context */
  async function complete(context) {
    if (!context.explicit && !context.matchBefore(/[\p{L}_.][\p{L}\p{N}_]*/u)) return null;
    const result = await engine.ask("completions", question(context.state, context.pos));
    const found = result?.answer?.found;
    if (!found) return null;
    const options = found.items.map(({ text, detail, documentation }) => ({
      label: text,
      detail,
      info: documentation ? () => html("div", {}, withCode(documentation)) : undefined,
    }));
    return { from: found.range[0], options, validFor: WORD };
  }

  const explain = hoverTooltip(async (view, at) => {
    const found = (await engine.ask("explanation", question(view.state, at)))?.answer?.found;
    if (!found) return null;
    const paragraphs = found.paragraphs.map((text) => html("p", {}, withCode(text)));
    const dom = html("div", { class: "explanation" }, paragraphs);
    return { pos: found.range[0], end: found.range[1], create: () => ({ dom }) };
  });
  // With nothing selected at first, Enter makes a new line unless an arrow key has chosen.
  return [autocompletion({ override: [complete], selectOnOpen: false, icons: false }), explain];
}
