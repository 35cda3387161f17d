// The script of a saved page, which plays one puzzle or a pack of its levels.
import { html } from "../../src/output/html/script/dom.js";
import { forwardKeys } from "../../src/output/html/script/player.js";
import { createEngine } from "./engine.js";
import { createFilling } from "./filling.js";
import { progressOf } from "./games.js";
import { createLevels } from "./levels.js";
import { unpack } from "./packing.js";
import { problemText } from "./parts.js";
import { createGame } from "./play.js";

/** @param {string} id */
const data = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "");
/** @type {Source} */
const pack = data("source");
const module = unpack(data("module"), Infinity).then((bytes) => WebAssembly.compile(bytes));
const [engine, levels] = [createEngine(module), createLevels(open)];
const [title, description, place] = [html("h1"), html("p", { class: "soft" }), html("div")];
/** @type {ReturnType<typeof createGame> | undefined} */
let shown;

/** @param {number} level */
async function open(level) {
  const source = { ...pack, level };
  shown?.close();
  const result = await engine.ask("view", { source });
  if (!result) return;
  if (!result.answer)
    return place.replaceChildren(html("p", { role: "alert" }, problemText(result.problems)));
  const view = result.answer;
  [document.title, title.textContent] = [view.title, view.title];
  description.textContent = view.description;
  shown = (view.isFillIn ? createFilling : createGame)(module, source, view, levels.refresh);
  place.replaceChildren(shown.element);
  shown.focus();
}

document.body.append(
  html("main", {}, html("header", {}, title, description), levels.element, place),
);
forwardKeys();
const { level } = progressOf(pack);
await open(level);
const outline = await engine.ask("outline", { source: { ...pack, level } });
levels.show({ ...pack, level }, outline?.answer?.titles ?? []);
