// The playground: an editor, beside the puzzle solved or played.
import { html } from "../../src/output/html/script/dom.js";
import { forwardKeys, onChosen } from "../../src/output/html/script/player.js";
import { createBoxes } from "./boxes.js";
import * as drafts from "./drafts.js";
import { createEditor } from "./editor.js";
import { createEngine } from "./engine.js";
import { createFileActions } from "./files.js";
import { createFilling } from "./filling.js";
import { progressOf } from "./games.js";
import { createLevels } from "./levels.js";
import { fillMenu, LINK } from "./menu.js";
import { button } from "./parts.js";
import { createGame } from "./play.js";
import { fromLink } from "./sharing.js";
import { createSolving } from "./solving.js";

/** Milliseconds without a key, after which the picture is drawn again. */
const PAUSE = 150;

// Not every host gives the type that compiling from a stream needs.
const module = fetch("solve.wasm")
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes));
const [engine, outliner] = [createEngine(module), createEngine(module)];

const boxes = createBoxes(edited);
const editor = createEditor(createEngine(module), edited, boxes.select);
const files = html("select", { "aria-label": "Puzzle" });
const levels = createLevels((chosen) => {
  level = chosen;
  refresh();
});
const old = html("p", { class: "old", hidden: "" });
const [title, description] = [html("h1"), html("p", { class: "soft" })];
const [result, message] = [html("div", { class: "result" }), html("p", { role: "alert" })];
const warning = html(
  "p",
  { role: "alert", class: "unsaved" },
  "This browser's storage is full or turned off, so some of your work lasts only until you " +
    "reload or close this tab. Copy a link to keep it, or delete drafts to make room.",
);
const modes = ["Solve", "Play"].map((label) =>
  button(label, () => {
    setMode(label === "Play");
    if (!location.hash) markHistory();
  }),
);

let [draft, isPlaying, isBroken, level, timer] = [drafts.recall(), false, false, 0, 0];
/** @type {ReturnType<typeof createGame> | null} */
let shown = null;
/** The last link that this tab opened, from its `#`. */
let link = history.state?.link ?? "";

/** @returns {Source} */
const source = () => ({ name: draft.name, text: editor.text(), ...boxes.texts() });

/** @param {string} why The last result stays, faded, until there is another. With no reason, it is current. */
function setOld(why) {
  result.classList.toggle("stale", (result.inert = Boolean(why)));
  [old.hidden, old.textContent] = [!why || !result.firstChild, `This result is old: ${why}.`];
}

/** @param {Problem[]} problems */
function mark(problems) {
  editor.mark(problems);
  boxes.mark(problems);
}

async function refresh() {
  const asked = { ...source(), level };
  const isCurrent = () => JSON.stringify(asked) === JSON.stringify({ ...source(), level });
  clearTimeout(timer);
  setOld("a new one is on its way");
  shown?.close();
  const checked = await engine.ask("check", { source: asked });
  if (!checked) return;
  mark(checked.problems ?? checked.answer.warnings);
  isBroken = !checked.answer;
  setOld(isBroken ? "the puzzle now has a mistake" : "");
  if (!checked.answer) return;
  const { view } = checked.answer;
  [title.textContent, description.textContent] = [view.title, view.description];
  shown = isPlaying
    ? (view.isFillIn ? createFilling : createGame)(module, asked, view, levels.refresh)
    : createSolving(engine, asked, view, (problems) => isCurrent() && mark(problems));
  result.replaceChildren(shown.element);
  if (!document.activeElement?.closest(".source, [role=alert]")) shown.focus();
  const outline = (await outliner.ask("outline", { source: asked }))?.answer;
  if (!outline || !isCurrent()) return;
  levels.show(asked, outline.titles);
  boxes.suggest(outline.examples);
}

function showDrafts() {
  fillMenu(files, draft, Boolean(link) && !location.hash);
  reset.hidden = !Object.hasOwn(GALLERY, draft.name);
  discard.hidden = !drafts.isListed(draft);
  warning.hidden = !drafts.hasUnsaved();
}

/** Makes a reload, or a step back to here, open the draft and no longer a link. */
function markHistory() {
  const state = { name: draft.name, isPlaying, link };
  if (!location.hash && JSON.stringify(history.state) === JSON.stringify(state)) return;
  try {
    history.replaceState(state, "", location.pathname + location.search);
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
  setOld("a new one is on its way");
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
  [draft, level] = [opened, progressOf(opened).level];
  message.textContent = opened.isDamaged
    ? "This draft is damaged. Here is what is left of it."
    : "";
  showDrafts();
  editor.open(opened);
  boxes.open(opened);
  levels.show(opened, []);
  shown?.close();
  result.replaceChildren();
  title.textContent = description.textContent = "";
  setMode(plays);
}

/** @param {string} name */
function choose(name) {
  if (name === LINK) return void (location.hash = link);
  open(drafts.recall(name), isPlaying);
  remember();
  showDrafts();
}

async function openAddress() {
  let isDamaged = false;
  const linked = await fromLink().catch(() => {
    isDamaged = true;
  });
  if (linked) link = location.hash;
  open(linked ?? drafts.recall(history.state?.name), Boolean(linked ?? history.state?.isPlaying));
  if (isDamaged) message.textContent = "The link is cut short, damaged or too large.";
  else if (!linked) markHistory();
}

const reset = button("Reset", () => {
  const own = draft;
  const { name } = own;
  if (drafts.isAsShipped(own)) return;
  drafts.rename(own, name);
  boxes.open((draft = drafts.shipped(name)));
  editor.replace(draft.text);
  message.textContent = `Your version is kept as ${own.name}.`;
});
const discard = button("Delete this draft", () => {
  if (!confirm(`Delete your draft ${draft.name} for good?`)) return;
  drafts.remove(draft);
  choose(draft.name);
  storageChanged();
});
const actions = createFileActions({
  source,
  message,
  isBroken: () => isBroken,
  add(name, text) {
    open({ name, text, start: "" }, isPlaying);
    edited();
  },
  rename(name) {
    drafts.rename(Object.assign(draft, source(), { edited: Date.now() }), name);
    message.textContent = draft.name === name ? "" : `That name is taken, so it is ${draft.name}.`;
    remember();
    showDrafts();
  },
});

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
const writing = html("div", { class: "column source" }, editor.element, editor.list, boxes.element);
const caption = html("div", { class: "caption" }, title, html("div", { class: "modes" }, modes));
const showing = html("div", { class: "column" }, caption, description, levels.element, old, result);
const manual = html(
  "a",
  { class: "action", href: "manual/index.html", target: "_blank" },
  "Manual",
);
document.body.append(
  html(
    "header",
    { class: "toolbar" },
    html("strong", {}, "solve"),
    files,
    reset,
    discard,
    actions,
    manual,
  ),
  warning,
  message,
  html("main", { class: "playground" }, writing, showing),
  // On a narrow screen, one lies below the other.
  html(
    "nav",
    { class: "jumps" },
    button("Result", () => showing.scrollIntoView()),
    button("Edit", () => writing.scrollIntoView()),
  ),
);
forwardKeys();
