// A puzzle played by hand, with undo, a hint, and the best cost to compare with.
import { html, note, rounded, signed, svg } from "../../src/output/html/script/dom.js";
import { partsOf, translation } from "../../src/output/html/script/stage.js";
import { onGesture } from "./areas.js";
import { controlsOf, dragged, headed, NOTHING, onlyOf, spoken, tapped } from "./controls.js";
import { createEngine } from "./engine.js";
import { gameOf, keepGame } from "./games.js";
import { ARROWS, button } from "./parts.js";
import { createPlayArea, frame } from "./playArea.js";

/** For the search that play starts by itself. */
const BEST_SECONDS = 10;
const MOST_LISTED = 200;
const HELP =
  "Tap a piece and then its place, or drag it, or pick a move from the list. " +
  "Keys: arrows, 1 to 9 for the list, U to undo, R to restart, H for a hint.";

/**
 * @param {Promise<WebAssembly.Module>} module
 * @param {Source} source
 * @param {GameView} first The view of the start.
 * @param {() => void} onMove
 */
export function createGame(module, source, first, onMove) {
  const area = createPlayArea(module, source, first, (key) => keys.get(key));
  const { section, status, advice, overlays, later } = area;
  const [best, list] = [
    html("p", { class: "best", "aria-live": "polite" }),
    html("div", { class: "choices" }),
  ];
  const measure = first.isScored ? "score" : "cost";
  let [view, controls, selected] = [first, controlsOf(first), NOTHING];
  /** The moves so far, and those that the last restart took back. */
  let game = { moves: /** @type {number[]} */ ([]), restarted: /** @type {number[]} */ ([]) };
  /** @type {Verdict | null} */
  let target = null;

  function tell() {
    const made = `${rounded(view.length)} ${view.length === 1 ? "move" : "moves"}`;
    const isBest = target?.isBest && target.total === view.total;
    const ending = view.isSolved ? (isBest ? "Solved, as well as can be!" : "Solved!") : "";
    const stuck = !view.isSolved && view.moveCount === 0 ? "No move is left." : "";
    status.textContent = `${made}, ${measure} ${rounded(view.total)}. ${ending}${stuck}`;
  }

  const offered = () => (selected.options.length > 0 ? selected : controls).options;
  /** @param {number} index */
  const nameOf = (index) => spoken(view.moves[index].name, controls.options[index]);

  /** @param {typeof selected} meaning With no moves, it offers them all. */
  function offer(meaning) {
    selected = meaning;
    for (const group of overlays) group.replaceChildren();
    for (const { panel, boxes } of selected.grips.slice(0, 1).map((it) => it.from))
      overlays[panel].append(...boxes.map((box) => frame(box, "selected")));
    for (const shape of new Set(selected.grips.slice(0, MOST_LISTED).map((it) => it.ghost))) {
      const ghost = svg("g", { class: "ghost" }, partsOf(shape));
      overlays[shape.panel].appendChild(ghost).style.translate = translation(shape.at);
    }
    const [shown, listed] = [view, offered().slice(0, MOST_LISTED)];
    const buttons = listed.map(({ index }) => {
      const { cost } = view.moves[index];
      const element = button(nameOf(index), () => later(() => view === shown && make(index)));
      element.append(html("span", { class: "soft" }, cost !== "1" && ` ${signed(cost)}`));
      return element;
    });
    const more = (selected.options.length || view.moveCount) - buttons.length;
    if (list.contains(document.activeElement)) area.focus();
    list.replaceChildren(...buttons, note(more > 0 ? `and ${rounded(more)} more` : null));
  }

  /** @type {(next: GameView, via?: Place[]) => void} */
  function show(next, via) {
    [view, controls] = [next, controlsOf(next)];
    area.draw(view, via);
    offer(NOTHING);
    tell();
  }

  /** @type {(wanted: Partial<typeof game>, via?: Place[]) => Promise<void>} */
  async function go(wanted, via) {
    const next = await area.look({ moves: wanted.moves });
    if (!next) return;
    keepGame(source, (game = { ...game, ...wanted }), next.isSolved);
    show(next, via);
    onMove();
  }

  /** @param {number} index */
  const make = (index) => go({ moves: [...game.moves, index] }, view.moves[index].change.via);
  /** @param {typeof selected} meaning */
  const obey = (meaning) => (meaning.move ? make(meaning.move.index) : offer(meaning));
  const undo = () =>
    go(
      game.moves.length > 0
        ? { moves: game.moves.slice(0, -1) }
        : { moves: game.restarted, restarted: [] },
    );
  const restart = () => game.moves.length > 0 && go({ moves: [], restarted: game.moves });

  async function hint() {
    const answer = await area.consult("hint", { moves: game.moves });
    if (!answer) return;
    const { index, verdict } = answer;
    const option = index === null ? undefined : controls.options[index];
    if (option) {
      const grips = option.grips.filter((it) => !option.pushes || !it.piece.walks).slice(0, 1);
      offer({ options: [option], grips });
      if (option.button)
        overlays[option.button.panel].append(frame(option.button.boxes[0], "selected"));
    }
    advice.textContent = option
      ? `Try “${nameOf(option.index)}”.`
      : verdict.total !== null || verdict.isStopped
        ? verdict.headline
        : "There is no way to the goal from here.";
  }

  /** @type {Map<string, () => unknown>} */
  const keys = new Map(Object.entries({ u: undo, z: undo, Backspace: undo, r: restart }));
  keys.set("h", () => void hint()).set("Escape", () => offer(NOTHING));
  /** @param {string} name */
  const named = (name) => offered().filter(({ index }) => view.moves[index].name === name);
  keys.set("x", () => obey(onlyOf(named("action"))));
  for (const [key, way] of Object.entries(ARROWS)) {
    // A move that is called `left` is for that key, whatever it does to the picture.
    const name = key.slice("Arrow".length).toLowerCase();
    keys.set(key, () =>
      obey(named(name).length === 1 ? onlyOf(named(name)) : headed(offered(), way)),
    );
  }
  for (let digit = 1; digit <= 9; digit++)
    keys.set(String(digit), () => obey(onlyOf(offered().slice(digit - 1, digit))));
  onGesture(area.stage.panels, (from, to, isDrag) =>
    later(() => obey(isDrag ? dragged(controls, from, to) : tapped(controls, selected, from))),
  );

  const actions = [
    button("Undo", () => later(undo)),
    button("Restart", () => later(restart)),
    button("Hint", () => later(() => void hint())),
    area.reveal,
  ];
  section.append(
    area.stage.element,
    html("div", { class: "caption" }, status, best),
    html("div", { class: "toolbar" }, actions),
    advice,
    list,
    note(HELP),
  );
  show(first);
  const kept = gameOf(source);
  if (Array.isArray(kept?.moves) && Array.isArray(kept.restarted)) later(() => go(kept));

  const judge = createEngine(module);
  judge.ask("best", { source, seconds: BEST_SECONDS }).then((result) => {
    target = result?.answer?.verdict ?? null;
    const known = target?.isBest ? `The best ${measure} is` : `The best ${measure} found is`;
    best.textContent = target?.total
      ? `${known} ${rounded(target.total)}.`
      : target && !target.isStopped
        ? target.headline
        : `The best ${measure} is not known.`;
    tell();
  });
  const close = () => [area, judge].forEach((it) => it.close());
  return { element: area.element, focus: area.focus, close };
}
