// Off-centre taps and slanted drags, on states of every gallery puzzle. It needs the site's module, but no browser.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { site } from "../../playground/serve.js";
import { covers } from "../../playground/site/areas.js";
import { controlsOf, dragged, NOTHING, tapped } from "../../playground/site/controls.js";
import { initSync, Session } from "../../playground/target/bindings/solve.js";
import { gallery } from "./steps.js";

// Browsers have it, but Node.js 20 does not.
Map.groupBy ??= (items, keyOf) =>
  items.reduce((all, it) => all.set(keyOf(it), [...(all.get(keyOf(it)) ?? []), it]), new Map());
initSync({ module: readFileSync(join(site, "solve.wasm")) });

let seed = 1;
const random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
const pick = (items) => items[Math.floor(random() * items.length)];
/** Anywhere but at the very edge. */
function within({ panel, boxes }) {
  const box = pick(boxes);
  return {
    panel,
    at: [0, 1].map((it) => box[it] + (0.15 + 0.7 * random()) * (box[it + 2] - box[it])),
  };
}
const offered = (meaning) => (meaning.move ? [meaning.move] : meaning.options);
/** Whether a move takes a piece from the one spot to the other. */
const joins = (option, from, to) =>
  option.grips.some((it) => covers(it.from, from) && covers(it.to, to));

/** In these, every move can be made by a gesture. */
const BY_HAND =
  /^(bbwwe|eight|fifteen|frogs|hanoi|klotski\.|lights-out|pegs|queens\.|rush-hour|sokoban|water-sort|falling|theseus|ice-maze|grid|ricochet|orchard)/;

function tryGestures(name, view) {
  const controls = controlsOf(view);
  for (const option of controls.options.slice(0, 40)) {
    const about = `${name}: ${view.moves[option.index].name} in ${view.label}`;
    const { button, grips } = option;
    assert.ok(!BY_HAND.test(name) || button || grips.length > 0, about);
    if (button) {
      const at = button.centre.map((it) => it + 90 * (random() - 0.5));
      const meant = tapped(controls, NOTHING, { panel: button.panel, at });
      assert.ok(
        meant.grips.length > 0 ? meant.options.includes(option) : meant.move === option,
        about,
      );
    }
    for (const grip of grips.slice(0, 3)) {
      const [from, to] = [within(grip.from), within(grip.to)];
      const selected = tapped(controls, NOTHING, from);
      assert.ok(!selected.move && selected.options.includes(option), about);
      const meant = offered(tapped(controls, selected, to));
      assert.ok(
        meant.every((it) => joins(it, from, to)),
        about,
      );
      assert.ok(meant.length > 0 || covers(grip.from, to), about);

      const [, top, , bottom] = grip.from.boxes[0];
      const slant = () => 0.6 * Math.min(100, bottom - top) * (random() - 0.5);
      const at = grip.changesHolder
        ? to.at
        : from.at.map((it, axis) => it + grip.shift[axis] + slant());
      const made = offered(dragged(controls, from, { panel: from.panel, at }));
      const isAlike = (it) => it.piece === grip.piece && String(it.shift) === String(grip.shift);
      assert.ok(
        made.length > 0 && made.every((it) => it.grips.some(isAlike) || grip.changesHolder),
        about,
      );
    }
  }
  // Any two taps make a move only from the one to the other, and a drag never moves another piece.
  const [x, y, width, height] = view.picture.panels[0].view;
  const anywhere = {
    panel: 0,
    boxes: [[x - width / 4, y - height / 4, x + 1.25 * width, y + 1.25 * height]],
  };
  for (let round = 0; round < 100; round++) {
    const [from, to] = [within(anywhere), within(anywhere)];
    const selected = tapped(controls, NOTHING, from);
    const { move } = selected.grips.length > 0 ? tapped(controls, selected, to) : NOTHING;
    assert.ok(!move || joins(move, from, to), name);
    const made = dragged(controls, from, to).move;
    const isOnPiece = controls.pieces.some(({ panel, bounds }) =>
      covers({ panel, boxes: [bounds] }, from),
    );
    assert.ok(!made || !isOnPiece || made.grips.some((it) => covers(it.from, from)), name);
  }
}

for (const name of readdirSync("puzzles").filter((it) => /\.(toml|ron|txt)$/.test(it))) {
  test(name, () => {
    const session = new Session(JSON.stringify({ name, text: gallery(name) }));
    const sheet = JSON.parse(session.cells());
    for (const cell of sheet?.cells ?? []) assert.ok(cell.spots.flat().length > 0, cell.name);
    for (let moves = 0; moves < (sheet ? 0 : 8); moves++) {
      const view = JSON.parse(session.view());
      if (view.moves.length === 0) break;
      tryGestures(name, view);
      session.make(Math.floor(random() * view.moves.length));
    }
    session.free();
  });
}
