// Runs the library, away from the page, so that nothing a puzzle does can freeze that.
import { completions, explanation, initSync, Session } from "../target/bindings/solve.js";

/** What a page can take in and draw without a long wait. */
const MOST = { characters: 30e6, shapes: 20000 };
const PROGRESS_PAUSE = 100;

/** @type {{key: string, session: Session, moves: number[]} | null} */
let open = null;
let reported = 0;

/** @param {Reply} reply */
const send = (reply) => postMessage(reply);

/** @param {string} json */
function reportProgress(json) {
  if (performance.now() - reported < PROGRESS_PAUSE) return;
  reported = performance.now();
  send({ progress: JSON.parse(json) });
}

/** @param {string} json */
function reportSolution(json) {
  if (json.length <= MOST.characters) send({ progress: { page: JSON.parse(json) } });
}
Object.assign(globalThis, { reportProgress, reportSolution });

/** @param {string} message */
const problem = (message) => [{ message, isWarning: false, help: null, places: [] }];

/**
 * A question holds the whole game, so that a new worker can take over from one that was stopped.
 * @param {Question} question
 */
function sessionFor({ source, moves = [], entries = {} }) {
  const key = JSON.stringify(source);
  if (open?.key !== key) {
    open?.session.free();
    open = null;
    open = { key, session: new Session(key), moves: [] };
  }
  const { session, moves: made } = open;
  for (; made.some((move, index) => move !== moves[index]); made.pop()) session.undo();
  for (const move of moves.slice(made.length)) {
    if (!session.make(move))
      throw JSON.stringify(problem("the saved game does not fit the puzzle"));
    made.push(move);
  }
  session.fill(JSON.stringify(entries));
  return session;
}

/** @param {string} json */
function parsed(json) {
  const data = json.length > MOST.characters ? null : JSON.parse(json);
  /** @type {Run | undefined} */
  const run = data?.page?.runs[0];
  /** @type {Change[]} */
  const changes = run?.frames.map((frame) => frame.change) ?? (data?.now ? [data.now] : []);
  let shapes = (run ?? data)?.picture?.fixed.length ?? 0;
  const isCrowded = changes.some(
    ({ added, gone }) => (shapes += added.length - gone.length) > MOST.shapes,
  );
  if (data && !isCrowded) return data;
  throw JSON.stringify(problem("the picture is too large to draw in the playground"));
}

/** @type {{[Kind in keyof Answers]: (question: Question) => Answers[Kind]}} */
const ANSWERS = {
  check(it) {
    const session = sessionFor(it);
    return { warnings: parsed(session.check()), view: parsed(session.view()) };
  },
  outline: (it) => parsed(sessionFor(it).outline()),
  view: (it) => parsed(sessionFor(it).view()),
  cells: (it) => parsed(sessionFor(it).cells()),
  solve: (it) => parsed(sessionFor(it).solve(it.seconds, it.mode ?? "", true)),
  best: (it) => parsed(sessionFor(it).solve(it.seconds, "", false)),
  hint: (it) => parsed(sessionFor(it).hint(it.seconds)),
  step: (it) => parsed(sessionFor(it).hint(it.seconds)),
  // These need no session, since they are for a file that may have mistakes.
  completions: ({ source, at = 0 }) => parsed(completions(source.name, source.text, at)),
  explanation: ({ source, at = 0 }) => parsed(explanation(source.name, source.text, at)),
};

/** @param {MessageEvent<Question & {kind: keyof Answers, module: WebAssembly.Module}>} event */
onmessage = ({ data }) => {
  try {
    initSync({ module: data.module });
    send({ answer: ANSWERS[data.kind](data) });
  } catch (error) {
    if (typeof error === "string") return send({ problems: JSON.parse(error) });
    const message = `the puzzle needs more memory or depth than a browser gives (${error})`;
    send({ problems: problem(message), hasCrashed: true });
  }
};
