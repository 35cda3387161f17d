// The script of a saved page, which plays one puzzle.
import { html } from "../../src/output/html/script/dom.js";
import { forwardKeys } from "../../src/output/html/script/player.js";
import { createEngine } from "./engine.js";
import { unpack } from "./packing.js";
import { problemText } from "./parts.js";
import { createGame } from "./play.js";

/** @type {{source: Source, module: string}} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const module = unpack(data.module, Infinity).then((bytes) => WebAssembly.compile(bytes));
const [main, engine] = [document.body.appendChild(html("main")), createEngine(module)];
const result = await engine.ask("view", { source: data.source });
engine.close();
if (result?.answer) {
  const { title, description } = result.answer;
  document.title = title;
  main.append(
    html("header", {}, html("h1", {}, title), html("p", { class: "soft" }, description)),
    createGame(module, data.source, result.answer).element,
  );
  forwardKeys();
} else {
  main.append(html("p", { role: "alert" }, problemText(result?.problems ?? [])));
}
