// The playground: an editor, beside the puzzle solved or played.
import { html } from "../../src/output/html/script/dom.js";
import { forwardKeys, onChosen } from "../../src/output/html/script/player.js";
import { keep, names, recall } from "./drafts.js";
import { createEditor } from "./editor.js";
import { createEngine } from "./engine.js";
import { button } from "./parts.js";
import { createGame } from "./play.js";
import { fromLink, linkTo, pageOf } from "./sharing.js";
import { createSolving } from "./solving.js";

/** Milliseconds without a key, after which the picture is drawn again. */
const PAUSE = 150;

// Not every host gives the type that compiling from a stream needs.
const module = fetch("solve.wasm")
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes));
const engine = createEngine(module);

const editor = createEditor(edited);
const files = html("select", { "aria-label": "Puzzle" });
const start = html("textarea", { rows: 1, placeholder: "as in the file", spellcheck: "false" });
const [title, description] = [html("h1"), html("p", { class: "soft" })];
const [result, message] = [html("div", { class: "result" }), html("p", { role: "alert" })];
const modes = ["Solve", "Play"].map((label) => button(label, () => setMode(label === "Play")));

let [name, isPlaying, timer] = ["", false, 0];
/** @type {ReturnType<typeof createGame> | null} */
let shown = null;

/** @returns {Source} */
const source = () => ({ name, text: editor.text(), start: start.value });

async function refresh() {
  const asked = source();
  const checked = await engine.ask("check", { source: asked });
  if (!checked) return;
  editor.mark(checked.problems ?? checked.answer.warnings);
  // The last picture that could be drawn stays, faded, while the text has an error.
  result.classList.toggle("stale", !checked.answer);
  result.inert = !checked.answer;
  shown?.close();
  if (!checked.answer) return;
  const { view } = checked.answer;
  [title.textContent, description.textContent] = [view.title, view.description];
  /** @param {Problem[]} problems */
  const complain = (problems) => editor.text() === asked.text && editor.mark(problems);
  shown =
    isPlaying && !view.isFillIn
      ? createGame(module, asked, view)
      : createSolving(engine, asked, view, complain);
  result.replaceChildren(shown.element);
  if (isPlaying && view.isFillIn)
    result.prepend(html("p", { class: "soft" }, "A fill-in puzzle has no moves to play."));
  if (!document.activeElement?.closest(".source")) shown.focus();
}

/** From here on the work is the user's own, and no longer what a link held. */
function remember() {
  history.replaceState(null, "", location.pathname + location.search);
  message.textContent = keep(source()) ? "" : "This browser will not keep your work.";
}

function edited() {
  remember();
  engine.stop();
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE);
}

/** @param {boolean} plays */
function setMode(plays) {
  isPlaying = plays;
  modes.forEach((mode, index) => mode.setAttribute("aria-pressed", String(index === +plays)));
  refresh();
}

/** @type {(opened: Source, plays: boolean) => void} */
function open(opened, plays) {
  [name, start.value] = [opened.name, opened.start];
  files.replaceChildren(...[...new Set([...names(), name])].map((it) => html("option", {}, it)));
  files.value = name;
  reset.hidden = !Object.hasOwn(GALLERY, name);
  editor.open(opened);
  shown?.close();
  result.replaceChildren();
  title.textContent = description.textContent = "";
  setMode(plays);
}

async function openAddress() {
  const linked = await fromLink().catch(() => {
    message.textContent = "The link is cut short, damaged or too large.";
  });
  open(linked ?? recall(), Boolean(linked));
}

const reset = button("Reset", () => {
  start.value = "";
  editor.replace(GALLERY[name]);
});
const share = button("Copy a link", async () => {
  const link = await linkTo(source());
  const field = html("input", { readonly: "", value: link, "aria-label": "Link" });
  message.replaceChildren("Whoever opens this link can play the puzzle: ", field);
  field.select();
  // Where the clipboard is refused, the link is there to be copied by hand.
  navigator.clipboard?.writeText(link).catch(() => {});
});
const save = button("Save as a page", async () => {
  const href = URL.createObjectURL(await pageOf(source()));
  html("a", { href, download: name.replace(/\.\w+$/, ".html") }).click();
});

start.addEventListener("input", edited);
onChosen(files, () => {
  open(recall(files.value), isPlaying);
  remember();
});
addEventListener("hashchange", openAddress);
document.body.append(
  html("header", { class: "toolbar" }, html("strong", {}, "solve"), files, reset, share, save),
  message,
  html(
    "main",
    { class: "playground" },
    html(
      "div",
      { class: "column source" },
      editor.element,
      editor.list,
      html("label", {}, "Start from this board", start),
    ),
    html(
      "div",
      { class: "column" },
      html("div", { class: "caption" }, title, html("div", { class: "modes" }, modes)),
      description,
      result,
    ),
  ),
);
forwardKeys();
openAddress();
