// The playground: an editor, beside the puzzle solved or played.
import { html } from "../../src/output/html/script/dom.js";
import { forwardKeys, onChosen } from "../../src/output/html/script/player.js";
import * as drafts from "./drafts.js";
import { createEditor } from "./editor.js";
import { createEngine } from "./engine.js";
import { fillMenu } from "./menu.js";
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
const start = html("textarea", {
  rows: 1,
  placeholder: "as in the file",
  // A phone would take a board for prose.
  spellcheck: "false",
  autocapitalize: "off",
  autocorrect: "off",
});
const startLabel = html("span");
const [title, description] = [html("h1"), html("p", { class: "soft" })];
const [result, message] = [html("div", { class: "result" }), html("p", { role: "alert" })];
const warning = html(
  "p",
  { role: "alert", class: "unsaved" },
  "This browser's storage is full or turned off, so some of your work lasts only until you " +
    "reload or close this tab. Copy a link to keep it, or delete drafts to make room.",
);
const modes = ["Solve", "Play"].map((label) => button(label, () => setMode(label === "Play")));

let [draft, isPlaying, timer] = [drafts.recall(), false, 0];
/** @type {ReturnType<typeof createGame> | null} */
let shown = null;

/** @returns {Source} */
const source = () => ({ name: draft.name, text: editor.text(), start: start.value });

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

function showDrafts() {
  fillMenu(files, draft);
  reset.hidden = !Object.hasOwn(GALLERY, draft.name);
  discard.hidden = !drafts.isListed(draft);
  warning.hidden = !drafts.hasUnsaved();
}

/** Makes a reload, or a step back to here, open the draft and no longer a link. */
function markHistory() {
  if (!location.hash && history.state?.name === draft.name) return;
  try {
    history.replaceState({ name: draft.name }, "", location.pathname + location.search);
  } catch {
    // Browsers limit how often this may be done. The next edit tries again.
  }
}

function remember() {
  drafts.setLast(draft.name);
  markHistory();
}

/** Another tab may have changed the draft that is open here, or made room. */
function storageChanged() {
  const { name } = draft;
  drafts.keepAgain(draft);
  if (draft.name !== name) {
    message.textContent = `Another tab changed ${name}. The text here is kept as ${draft.name}.`;
    markHistory();
  }
  showDrafts();
}

function edited() {
  drafts.keep(Object.assign(draft, source(), { edited: Date.now(), isDamaged: false }));
  message.textContent = "";
  remember();
  showDrafts();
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

/** @type {(opened: drafts.Draft, plays: boolean) => void} */
function open(opened, plays) {
  [draft, start.value] = [opened, opened.start];
  message.textContent = opened.isDamaged
    ? "This draft is damaged. Here is what is left of it."
    : "";
  startLabel.textContent = opened.name.endsWith(".txt") ? "Level number" : "Start from this board";
  showDrafts();
  editor.open(opened);
  shown?.close();
  result.replaceChildren();
  title.textContent = description.textContent = "";
  setMode(plays);
}

/** @param {string} name */
function choose(name) {
  open(drafts.recall(name), isPlaying);
  remember();
}

async function openAddress() {
  let isDamaged = false;
  const linked = await fromLink().catch(() => {
    isDamaged = true;
  });
  open(linked ?? drafts.recall(history.state?.name), Boolean(linked));
  if (isDamaged) message.textContent = "The link is cut short, damaged or too large.";
  else if (!linked) markHistory();
}

const reset = button("Reset", () => {
  const old = draft;
  const { name } = old;
  if (drafts.isAsShipped(old)) return;
  drafts.setAside(old);
  [draft, start.value] = [drafts.shipped(name), ""];
  editor.replace(draft.text);
  message.textContent = `Your version is kept as ${old.name}.`;
});
const discard = button("Delete this draft", () => {
  if (!confirm(`Delete your draft ${draft.name} for good?`)) return;
  drafts.remove(draft);
  choose(draft.name);
  storageChanged();
});
const picker = html("input", { type: "file", accept: ".toml,.ron,.txt", hidden: "" });
picker.addEventListener("change", async () => {
  const file = picker.files?.[0];
  if (!file) return;
  const name = file.name.replace(/\.\w+$/, (extension) => extension.toLowerCase());
  open({ name, text: await file.text(), start: "" }, isPlaying);
  picker.value = "";
  edited();
});
const upload = button("Open a file", () => picker.click());
const download = button("Download", () => {
  const href = URL.createObjectURL(new Blob([editor.text()], { type: "text/plain" }));
  html("a", { href, download: draft.name }).click();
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
  html("a", { href, download: draft.name.replace(/\.\w+$/, ".html") }).click();
});

start.addEventListener("input", edited);
onChosen(files, () => choose(files.value));
// Links take a while to unpack, so each address waits for the one before.
let opening = openAddress();
addEventListener("popstate", () => (opening = opening.then(openAddress)));
addEventListener("storage", storageChanged);
// A page that the browser put away for its Back button heard nothing meanwhile.
addEventListener("pageshow", ({ persisted }) => persisted && storageChanged());
addEventListener("beforeunload", (event) => drafts.hasUnsaved() && event.preventDefault());
// Nothing can be typed before there is a file to keep it in.
await opening;
document.body.append(
  html("header", { class: "toolbar" }, html("strong", {}, "solve"), [
    files,
    reset,
    discard,
    upload,
    picker,
    download,
    share,
    save,
  ]),
  warning,
  message,
  html(
    "main",
    { class: "playground" },
    html(
      "div",
      { class: "column source" },
      editor.element,
      editor.list,
      html("label", {}, startLabel, start),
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
