// How the editor takes keys. In a board any space, bracket or quote may be a cell, so nothing here
// indents or closes, as CodeMirror's `basicSetup` would.
import * as commands from "@codemirror/commands";
import { bracketMatching, defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import * as view from "@codemirror/view";

const { insertNewline, deleteCharBackwardStrict: deleteOne } = commands;

/** @type {Set<view.Command | undefined>} The commands that add or take away indentation. */
const INDENTING = new Set([
  commands.insertNewlineAndIndent,
  commands.insertBlankLine,
  commands.deleteCharBackward,
  commands.indentSelection,
  commands.indentMore,
  commands.indentLess,
]);

export const editing = [
  view.lineNumbers(),
  view.highlightActiveLine(),
  view.highlightActiveLineGutter(),
  view.highlightSpecialChars(),
  view.drawSelection(),
  view.dropCursor(),
  view.rectangularSelection(),
  view.crosshairCursor(),
  EditorState.allowMultipleSelections.of(true),
  syntaxHighlighting(defaultHighlightStyle, { fallback: true }),
  bracketMatching(),
  highlightSelectionMatches(),
  commands.history(),
  view.keymap.of([
    { key: "Enter", run: insertNewline, shift: insertNewline },
    { key: "Backspace", run: deleteOne, shift: deleteOne, preventDefault: true },
    { mac: "Ctrl-h", run: deleteOne },
    ...commands.defaultKeymap.filter(({ run }) => !INDENTING.has(run)),
    ...commands.historyKeymap,
    ...searchKeymap,
    ...lintKeymap,
  ]),
];
