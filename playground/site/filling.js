// A fill-in puzzle played by hand, with pencil marks, and the next step of reasoning as a hint.
import { html, note, svg } from "../../src/output/html/script/dom.js";
import { onChosen } from "../../src/output/html/script/player.js";
import { apart, areaOf, covers, least, onGesture, outside } from "./areas.js";
import { gameOf, keepGame } from "./games.js";
import { ARROWS, button, problemText } from "./parts.js";
import { createPlayArea, frame } from "./playArea.js";

/** Milliseconds within which two keys are one value. */
const TYPING = 900;
const HELP =
  "Tap a cell and choose its value. A line or a shading changes with each tap. " +
  "Keys: arrows, a value, Backspace to erase, P for the pencil, U to undo, H for a hint.";

/** @typedef {{entries: Record<string, string>, marks: Record<string, string[]>}} Writing */
/**
 * A place in the picture that stands for a cell, or for one value of it.
 * @typedef {{cell: Cell, value: string | null, bounds: Shape["bounds"], area: import("./areas.js").Area}} Target
 */

/** @type {(sheet: Cells, unit: number) => Target[]} */
function targetsOf({ cells, variables }, unit) {
  return cells.flatMap((cell) => {
    const { values } = variables[cell.variable];
    const shown = cell.spots.findLast((it) => it.length > 0) ?? [];
    return (cell.isSpread ? cell.spots : [shown]).flatMap((spots, index) => {
      const value = cell.isSpread ? values[index] : null;
      return spots.map((spot) => ({ cell, value, bounds: spot.bounds, area: areaOf(spot, unit) }));
    });
  });
}

/** @type {(marks: string[], at: Place, unit: number) => SVGElement[]} In rows of three. */
function pencilled(marks, [x, y], unit) {
  const rows = Math.ceil(marks.length / 3);
  return Array.from({ length: rows }, (_, row) => {
    const place = { x, y: y + (row - (rows - 1) / 2) * 0.28 * unit, "font-size": 0.27 * unit };
    return svg("text", { class: "pencil", ...place }, marks.slice(3 * row, 3 * row + 3).join(" "));
  });
}

/**
 * @param {Promise<WebAssembly.Module>} module
 * @param {Source} source
 * @param {GameView} first The view of the start.
 * @param {() => void} onEntry
 */
export function createFilling(module, source, first, onEntry) {
  const area = createPlayArea(module, source, first, actionFor);
  const [{ section, status, advice, overlays, later }, { unit }] = [area, first.picture];
  const [menu, palette] = [
    html("select", { "aria-label": "Cell" }),
    html("div", { class: "choices" }),
  ];
  const pencil = button("Pencil", () => later(togglePencil));
  /** @type {Cells} */
  let sheet = { variables: [], cells: [] };
  let [targets, chosen] = [targetsOf(sheet, unit), /** @type {Cell | undefined} */ (undefined)];
  /** @type {Writing[]} The last is on show. */
  const versions = [{ entries: {}, marks: {} }];
  let [isPencil, typed] = [false, { text: "", time: 0 }];

  const now = () => versions[versions.length - 1];
  /** @param {Cell} cell */
  const valuesOf = (cell) => sheet.variables[cell.variable].values;

  /** @type {(names: string[], kind: string) => void} */
  function outline(names, kind) {
    for (const { area, bounds } of targets.filter((it) => names.includes(it.cell.name))) {
      const [[x, y], width, height] = [area.centre, bounds[2] - bounds[0], bounds[3] - bounds[1]];
      // A sign may be larger or smaller than its cell. A line has no cell.
      const [dx, dy] = [width, height].map((it) => (width === height ? 0.45 * unit : it / 2 + 8));
      overlays[area.panel].append(frame([x - dx, y - dy, x + dx, y + dy], kind));
    }
  }

  function annotate() {
    const { entries, marks } = now();
    for (const group of overlays) group.replaceChildren();
    for (const { cell, value, area } of targets) {
      const [entry, [x, y]] = [entries[cell.name], area.centre];
      const own = (marks[cell.name] ?? []).filter((it) => value === null || it === value);
      if (entry === undefined) overlays[area.panel].append(...pencilled(own, area.centre, unit));
      // The picture has nothing for this value, but the player must see that it is there.
      else if (value === null && cell.spots[valuesOf(cell).indexOf(entry)]?.length === 0)
        overlays[area.panel].append(
          svg("text", { class: "pencil", x, y, "font-size": unit / 2 }, "×"),
        );
    }
    if (chosen && !sheet.variables[chosen.variable].isDrawn) outline([chosen.name], "selected");
  }

  /** @param {Cell | undefined} cell */
  function choose(cell) {
    [chosen, menu.value] = [cell, cell?.name ?? ""];
    const values = cell ? valuesOf(cell) : [];
    if (palette.contains(document.activeElement)) area.focus();
    palette.replaceChildren(...values.map((it) => button(it, () => later(() => enter(it)))));
    annotate();
  }

  /** @param {Writing} writing */
  async function show(writing) {
    const view = await area.look({ entries: writing.entries });
    if (!view) return false;
    area.draw(view);
    const verdict = view.isSolved
      ? `${view.hasObjective ? "" : "Solved! "}Every condition holds.`
      : view.isWrong && "Something is not right.";
    status.textContent =
      verdict || `${Object.keys(writing.entries).length} of ${sheet.cells.length} filled in.`;
    keepGame(source, writing, view.isSolved);
    onEntry();
    return true;
  }

  /** @param {Writing} writing */
  async function write(writing) {
    if (await show(writing)) versions.push(writing);
    annotate();
  }

  async function undo() {
    if (versions.length > 1 && (await show(versions[versions.length - 2]))) versions.pop();
    annotate();
  }

  /** @param {string | undefined} value With none, the cell is erased. */
  function enter(value) {
    if (!chosen) return;
    const [{ entries, marks }, { name }] = [structuredClone(now()), chosen];
    const old = marks[name] ?? [];
    if (value === undefined) delete (name in entries ? entries : marks)[name];
    else if (!isPencil) entries[name] = value;
    else marks[name] = valuesOf(chosen).filter((it) => old.includes(it) !== (it === value));
    return write({ entries, marks });
  }

  function togglePencil() {
    pencil.setAttribute("aria-pressed", String((isPencil = !isPencil)));
  }

  /** @param {import("./areas.js").Spot} spot */
  function tap(spot) {
    const under = targets.filter((it) => covers(it.area, spot));
    const nearest = least(under, (it) => outside(it.bounds, spot.at));
    const [target] = least(nearest, (it) => apart(it.area.centre, spot.at));
    choose(target?.cell);
    if (!target) return;
    const [entry, { values, isDrawn }] = [
      now().entries[target.cell.name],
      sheet.variables[target.cell.variable],
    ];
    if (target.value !== null) return enter(entry === target.value ? undefined : target.value);
    // Something is drawn, then it is ruled out, and then the cell is open again.
    const round = [undefined, ...values.slice(1), values[0]];
    if (isDrawn && !isPencil) return enter(round[round.indexOf(entry) + 1]);
  }

  /** @param {Place} way */
  function step([across, down]) {
    const [x, y] = targets.find((it) => it.cell === chosen)?.area.centre ?? [NaN, NaN];
    /** @param {Target} target */
    const effort = ({ area: { centre }, cell }) => {
      const [dx, dy] = [centre[0] - x, centre[1] - y];
      const [ahead, aside] = [dx * across + dy * down, Math.abs(dx * down + dy * across)];
      return ahead > 0 && cell !== chosen ? ahead + 20 * aside : Infinity;
    };
    const onward = targets.filter((it) => effort(it) < Infinity);
    choose(least(onward, effort)[0]?.cell ?? chosen ?? sheet.cells[0]);
  }

  async function hint() {
    const found = await area.consult("step", { entries: now().entries });
    if (!found) return;
    const own = found.cells.filter((name) => !found.isWrong || name in now().entries);
    const wrong =
      own.length > 0 ? `Not all of these are right: ${own.join(", ")}.` : found.headline;
    const none = found.isStopped ? found.headline : "The conditions force no other cell.";
    const lines = found.isWrong ? [wrong, ...found.lines] : found.lines;
    advice.textContent = lines.length > 0 ? lines.join("\n") : none;
    choose(sheet.cells.find((it) => it.name === own[0]) ?? chosen);
    for (const [row, col] of found.clues) {
      const [x, y] = [col * unit, row * unit];
      overlays[0].append(frame([x - unit / 2, y - unit / 2, x + unit / 2, y + unit / 2], "clue"));
    }
    outline(own, found.isWrong ? "wrong" : "selected");
  }

  /** @type {(key: string) => (() => unknown) | undefined} A value comes before a command. */
  function actionFor(key) {
    const before = performance.now() - typed.time < TYPING ? typed.text : "";
    for (const text of key.length === 1 ? [before + key, key] : []) {
      const values = chosen ? valuesOf(chosen) : [];
      const begun = values.filter((it) => it.toLowerCase().startsWith(text));
      if (begun.length === 0) continue;
      typed = { text, time: performance.now() };
      return () => enter(least(begun, (it) => it.length)[0]);
    }
    if (Object.hasOwn(ARROWS, key)) return () => step(ARROWS[key]);
    if (key === "Backspace" || key === "Delete") return () => enter(undefined);
    const commands = {
      u: undo,
      p: togglePencil,
      h: () => void hint(),
      Escape: () => choose(undefined),
    };
    return new Map(Object.entries(commands)).get(key);
  }

  onGesture(area.stage.panels, (from, _, isDrag) => later(() => isDrag || tap(from)));
  onChosen(menu, () => choose(sheet.cells.find((it) => it.name === menu.value)));
  pencil.setAttribute("aria-pressed", "false");
  const actions = [
    button("Undo", () => later(undo)),
    button("Restart", () => later(() => write({ entries: {}, marks: {} }))),
    button("Hint", () => later(() => void hint())),
    area.reveal,
  ];
  const erase = button("Erase", () => later(() => enter(undefined)));
  section.append(
    area.stage.element,
    palette,
    html("div", { class: "toolbar" }, pencil, erase, menu),
    status,
    html("div", { class: "toolbar" }, actions),
    advice,
    note(HELP),
  );
  area.draw(first);
  later(async () => {
    const result = await area.referee.ask("cells", { source });
    if (!result?.answer) return void (advice.textContent = problemText(result?.problems ?? []));
    [sheet, targets] = [result.answer, targetsOf(result.answer, unit)];
    menu.append(
      html("option", { value: "" }, "Choose a cell"),
      ...sheet.cells.map(({ name }) => html("option", {}, name)),
    );
    status.textContent = `0 of ${sheet.cells.length} filled in.`;
    const kept = gameOf(source);
    if (kept?.entries && kept.marks) await write(kept);
  });
  return { element: area.element, focus: area.focus, close: area.close };
}
