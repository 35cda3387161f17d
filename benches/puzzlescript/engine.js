// Runs PuzzleScript's own engine, from a checkout of it, as the benchmark's peer and judge.
//
// `node engine.js CHECKOUT` reads a request from each line of its input, and answers on a line.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";

/**
 * With `inputs`, it asks whether they win. Otherwise it asks for a search of so many `seconds`.
 * @typedef {{game: string, level: number, inputs?: string[], seconds?: number}} Request
 */

/**
 * @typedef {object} Engine
 * @property {(text: string, level: number) => void} load The level is counted from 1.
 * @property {(key: number) => boolean} press Says whether it won.
 * @property {() => Int32Array} board
 * @property {(board: Int32Array) => void} setBoard
 * @property {() => boolean} hasAction
 */

/** In the order of the engine's numbers for them. */
const KEYS = ["up", "left", "down", "right", "action"];

const FILES = `storagewrapper bitvec level languageConstants globalVariables debug font rng riffwave
  sfxr codemirror/stringstream colorhelpers colors engine parser compiler soundbar`.split(/\s+/);

/** What the engine calls in its editor, and here need do nothing. */
const UNUSED = `canvasResize redraw forceRegenImages consolePrintFromRule consolePrint consoleError
  consoleCacheDump addToDebugTimeline killAudioButton showAudioButton regenSpriteImages jumpToLine`;

/** The engine's variables can be reached only from its own script. */
const ADAPTER = `
  let hasWon = false;
  DoWin = () => { hasWon = true; againing = false; };
  playSound = showTempMessage = () => {};
  unitTesting = true;
  const settle = () => {
    for (let turns = 0; againing && turns < 100000; turns++) { againing = false; processInput(-1); }
  };
  ({
    load(text, number) {
      resetParserErrorState();
      compile(["restart"], text);
      const boards = [...state.levels.keys()].filter((it) => state.levels[it].message === undefined);
      compile(["loadLevel", boards[number - 1]], text);
      settle();
    },
    press(key) { hasWon = false; backups = []; processInput(key); settle(); return hasWon; },
    board: () => level.objects.slice(),
    setBoard: (board) => level.objects.set(board),
    hasAction: () => !("noaction" in state.metadata),
  })`;

/**
 * @param {string} checkout
 * @returns {Engine}
 */
function loadEngine(checkout) {
  const nothing = () => null;
  const element = () => ({ style: {}, textContent: "", getContext: nothing });
  const body = { classList: { contains: nothing }, addEventListener: nothing };
  const localStorage = { getItem: nothing, setItem: nothing, removeItem: nothing };
  Object.defineProperty(globalThis, "localStorage", { value: localStorage });
  Object.assign(globalThis, Object.fromEntries(UNUSED.split(/\s+/).map((it) => [it, nothing])), {
    window: globalThis,
    document: { URL: "", body, createElement: element, getElementById: nothing },
    canvas: null,
    lastDownTarget: null,
  });
  const read = (/** @type {string} */ name) =>
    readFileSync(join(checkout, "src/js", `${name}.js`), "utf8");
  return runInThisContext([...FILES.map(read), ADAPTER].join("\n;"));
}

/**
 * Breadth first, until it wins or the time is up.
 * @param {Engine} engine
 * @param {number} limit
 */
function search(engine, limit) {
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  const key = (/** @type {Int32Array} */ board) => Buffer.from(board.buffer).toString("latin1");
  const queue = [engine.board()];
  const seen = new Set(queue.map(key));
  let [expanded, won] = [0, false];
  for (; expanded < queue.length && !won && elapsed() < limit; expanded++) {
    for (let input = 0; input < (engine.hasAction() ? 5 : 4); input++) {
      engine.setBoard(queue[expanded]);
      won ||= engine.press(input);
      const board = engine.board();
      if (seen.size < seen.add(key(board)).size) queue.push(board);
    }
  }
  return { expanded, won, seconds: elapsed() };
}

const engine = loadEngine(process.argv[2]);
const answer = console.log;
console.log = () => {};
for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const { game, level, inputs, seconds = 0 } = /** @type {Request} */ (JSON.parse(line));
  engine.load(readFileSync(game, "utf8"), level);
  const wins = inputs?.map((name) => engine.press(KEYS.indexOf(name)));
  const winsAtEnd = wins && wins.length > 0 && wins.indexOf(true) === wins.length - 1;
  answer(JSON.stringify(wins ? { won: winsAtEnd } : search(engine, seconds)));
}
