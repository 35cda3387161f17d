// What a tap, a drag or an arrow key means, judged by what each legal move does to the picture.
// A gesture makes a move only if it can mean no other.
import { origins } from "../../src/output/html/script/pairing.js";
import { apart, areaOf, centreOf, covers, holdersOf, least, outside } from "./areas.js";

/** @typedef {import("./areas.js").Area} Area */
/** @typedef {import("./areas.js").Spot} Spot */
/**
 * @typedef {object} Grip One piece that a move takes somewhere else.
 * @property {Option} option
 * @property {Shape} piece
 * @property {Shape} ghost The piece where it ends.
 * @property {Area} from
 * @property {Area} to
 * @property {Place} shift
 * @property {boolean} changesHolder Whether it goes to another cup or stack.
 */
/**
 * @typedef {object} Option A legal move.
 * @property {number} index
 * @property {Grip[]} grips
 * @property {Area[]} changed
 * @property {Area | null} button For a move that changes cells in place, the one at their centre.
 * @property {Place | null} heading How far the pieces go, if they all go one way.
 * @property {boolean} pushes Whether several pieces do so.
 */
/** @typedef {{options: Option[], pieces: Shape[], unit: number}} Controls */
/**
 * A move to make, or else some moves to offer, with the grips that the next tap chooses among.
 * @typedef {{move?: Option, options: Option[], grips: Grip[]}} Meaning
 */

/** @type {Meaning} */
export const NOTHING = { options: [], grips: [] };
/** In cells: how far a dragged piece may be from its place, along its way and across it. */
const SLACK = { along: 0.5, across: 0.7 };
/** The cosine of the widest angle between a swipe and the way that it means. */
const SLANT = 0.8;
/** A move that changes more shapes than this has no centre. */
const MOST_AROUND_A_BUTTON = 200;

/** @type {(a: Place, b: Place) => boolean} */
const isSameWay = (a, b) => a.every((part, axis) => Math.sign(part) === Math.sign(b[axis]));
/** @param {Place} way */
const lengthOf = (way) => Math.hypot(...way);
/** @type {(a: Place, b: Place) => number} How far `a` goes in the direction of `b`. */
const along = (a, b) => (a[0] * b[0] + a[1] * b[1]) / lengthOf(b);
/** @param {Grip[]} grips */
const optionsIn = (grips) => [...new Set(grips.map((it) => it.option))];

/** @type {(options: Option[]) => Meaning} */
export const onlyOf = (options) =>
  options.length === 1 ? { ...NOTHING, move: options[0] } : { options, grips: [] };

/** @param {Grip[]} grips Of the moves that take a piece to one place, it means the one that moves least else. */
const simplest = (grips) => onlyOf(least(optionsIn(grips), (it) => it.grips.length));

/** @type {(a: Shape, b: Shape) => boolean} Whether `a` is a detail of the same piece as `b`, such as a stripe. */
const isPartOf = (a, b) =>
  a.identity === b.identity &&
  a.panel === b.panel &&
  a.depth > b.depth &&
  !b.cells &&
  outside(b.bounds, centreOf(a.bounds)) === 0;

/** @param {Area[]} areas The one that is nearest to all the others, unless several are. */
function medoid(areas) {
  const places = [...new Map(areas.map((it) => [String(it.centre), it])).values()];
  const sum = (/** @type {Area} */ area) =>
    places.reduce((total, it) => total + apart(it.centre, area.centre), 0);
  const central = places.length > MOST_AROUND_A_BUTTON ? [] : least(places, sum);
  return central.length === 1 ? central[0] : null;
}

/**
 * @param {GameView} view
 * @returns {Controls}
 */
export function controlsOf({ picture, moves, now }) {
  const [{ unit }, holderOf] = [picture, holdersOf(picture)];
  /** @param {number[]} ids */
  const shapes = (ids) => ids.map((id) => picture.shapes[id]);

  /** @type {(option: Option, piece: Shape, ghost: Shape) => Grip} */
  function gripOf(option, piece, ghost) {
    const holders = [piece, ghost].map(holderOf);
    const [from, to] = [piece, ghost].map((shape, end) => {
      const [own, holder] = [areaOf(shape, unit), holders[end]];
      if (!holder || holders[0] !== holders[1]) return holder ?? own;
      // Within one stack, a piece has its whole storey.
      const [left, , right] = holder.boxes[0];
      return /** @type {Area} */ ({
        ...own,
        boxes: [[left, shape.bounds[1], right, shape.bounds[3]]],
      });
    });
    const shift = /** @type {Place} */ ([0, 1].map((axis) => ghost.at[axis] - piece.at[axis]));
    return { option, piece, ghost, from, to, shift, changesHolder: holders[0] !== holders[1] };
  }

  const options = moves.map(({ change, first }, index) => {
    const own = first && first.gone.length + first.added.length > 0 ? first : change;
    const [gone, added] = [shapes(own.gone), shapes(own.added)];
    const changed = least([...gone, ...added], (it) => it.panel).map((it) => areaOf(it, unit));
    /** @type {Option} */
    const option = { index, grips: [], changed, button: null, heading: null, pushes: false };
    const moved = [...origins(gone, added)].filter(([to, from]) => apart(to.at, from.at) > 0);
    const whole = moved.filter(([, piece]) => !gone.some((other) => isPartOf(piece, other)));
    const parts = whole.map(([ghost, piece]) => gripOf(option, piece, ghost));
    const pieces = Map.groupBy(
      parts,
      (it) => `${it.piece.depth} ${it.from.centre} ${it.piece.at} ${it.shift}`,
    );
    const grips = [...pieces.values()].map(([first]) => first);
    const pushed = grips.some((it) => !it.piece.walks)
      ? grips.filter((it) => !it.piece.walks)
      : grips;
    if (pushed.length > 0 && pushed.every((it) => isSameWay(it.shift, pushed[0].shift)))
      [option.heading, option.pushes] = [pushed[0].shift, grips.length > 1];
    // Among equal pieces that go different ways, the picture does not say which goes where.
    const kinds = new Set(grips.map(({ piece }) => `${piece.depth} ${piece.identity}`));
    const isClear = option.heading || kinds.size === grips.length;
    option.grips = grips.filter((it) => isClear || it.changesHolder);
    if (grips.length === 0) option.button = medoid(changed);
    return option;
  });
  // Where two moves have one centre, moves are not known by their places.
  const buttons = options.flatMap(({ button }) =>
    button ? `${button.panel} ${button.centre}` : [],
  );
  if (new Set(buttons).size < buttons.length) for (const option of options) option.button = null;
  return { options, pieces: shapes(now.added).filter((it) => it.identity !== null), unit };
}

/** @type {(controls: Controls, spot: Spot) => Grip[]} Those of the piece, the cup or the stack there. */
function grasped({ options }, spot) {
  const under = options.flatMap((it) => it.grips).filter((it) => covers(it.from, spot));
  return least(under, (it) => apart(it.from.centre, spot.at));
}

/** @type {(grips: Grip[], spot: Spot, unit: number) => Grip[]} Those that end there. */
function arriving(grips, spot, unit) {
  const there = grips.filter((it) => covers(it.to, spot) && !covers(it.from, spot));
  // A long piece covers a cell after several moves. It goes no further than it must.
  const isLong = (/** @type {Grip} */ { piece: { bounds }, changesHolder }) =>
    !changesHolder && Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1]) > 1.5 * unit;
  return least(there, (it) => (isLong(it) ? lengthOf(it.shift) : apart(it.to.centre, spot.at)));
}

/** @type {(controls: Controls) => Grip[]} Those of the player: the one piece that every move moves. */
function steered({ options, pieces }) {
  const grips = options.flatMap((it) => it.grips);
  const isPlayer = (/** @type {Shape} */ piece) =>
    piece.walks ||
    (options.length > 1 &&
      options.every(({ grips }) => grips.length === 0 || grips.some((it) => it.piece === piece)) &&
      !pieces.some((it) => it !== piece && it.identity === piece.identity));
  const player = grips[0]?.option.grips.map((it) => it.piece).find(isPlayer);
  return grips.filter((it) => it.piece === player);
}

/**
 * @param {Controls} controls
 * @param {Meaning} selected What the tap before this one meant.
 * @param {Spot} spot
 * @returns {Meaning}
 */
export function tapped(controls, selected, spot) {
  const { options, unit } = controls;
  if (selected.grips.length > 0) return simplest(arriving(selected.grips, spot, unit));
  const held = grasped(controls, spot);
  const under = options.filter(({ button }) => button && covers(button, spot));
  const pressed = least(under, (it) => apart(it.button?.centre ?? spot.at, spot.at));
  if (held.length > 0) return { options: [...optionsIn(held), ...pressed], grips: held };
  if (pressed.length > 0) return onlyOf(pressed);
  // A lone walker needs no selecting.
  const grips = options.flatMap((it) => it.grips);
  if (grips.length > 0 && grips.every((it) => it.piece.walks))
    return simplest(arriving(grips, spot, unit));
  const touching = options.filter(
    ({ grips, button, changed }) =>
      grips.length === 0 && !button && changed.some((it) => covers(it, spot)),
  );
  return { options: touching, grips: [] };
}

/**
 * The moves that go this way. Of those of one piece, only the shortest counts.
 * @param {Option[]} options
 * @param {Place} way
 */
export function headed(options, way) {
  const going = options.filter(({ heading }) => heading && isSameWay(heading, way));
  const isOnePiece = going.every(({ grips }) => grips[0].piece === going[0].grips[0].piece);
  return onlyOf(isOnePiece ? least(going, ({ heading }) => lengthOf(heading ?? way)) : going);
}

/**
 * A piece goes where it is dropped, if it can. The player also follows a swipe, on it or on the ground.
 * @param {Controls} controls
 * @param {Spot} from
 * @param {Spot} to
 * @returns {Meaning}
 */
export function dragged(controls, from, to) {
  const { unit, pieces } = controls;
  const way = /** @type {Place} */ ([0, 1].map((axis) => to.at[axis] - from.at[axis]));
  const held = grasped(controls, from);
  const dropped = held.filter((grip) => {
    if (grip.changesHolder) return covers(grip.to, to) && !covers(grip.from, to);
    const [ahead, aside] = [along(way, grip.shift), along(way, [grip.shift[1], -grip.shift[0]])];
    const isNear = Math.abs(ahead - lengthOf(grip.shift)) <= SLACK.along * unit;
    const isOn = apart(grip.to.centre, to.at) < unit / 2 && !covers(grip.from, to);
    return isOn || (isNear && Math.abs(aside) <= Math.min(SLACK.across * unit, 0.75 * ahead));
  });
  const error = (/** @type {Grip} */ it) =>
    it.changesHolder ? apart(it.to.centre, to.at) : apart(it.shift, way);
  if (dropped.length > 0) return simplest(least(dropped, error));

  const own = steered(controls);
  const isOnAnother =
    !held.some((it) => own.includes(it)) && pieces.some((it) => covers(areaOf(it, unit), from));
  const swiped = own.filter(
    ({ shift, option, changesHolder }) =>
      !changesHolder &&
      along(way, shift) > SLANT * lengthOf(way) &&
      option.grips.every((it) => isSameWay(it.shift, shift)),
  );
  const meant = optionsIn(least(swiped, (it) => -along(way, it.shift)));
  return meant.length === 1 && !isOnAnother ? onlyOf(meant) : NOTHING;
}

/** @type {(name: string, option: Option) => string} A letter means little to a player, so it gives way to what the move does. */
export function spoken(name, { heading, pushes }) {
  if (name.length > 1 || !heading || (heading[0] && heading[1])) return name;
  const ways = heading[0] ? ["left", "right"] : ["up", "down"];
  return `${pushes ? "push" : "move"} ${ways[Number(heading[0] + heading[1] > 0)]}`;
}
