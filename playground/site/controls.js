// Which move a tap, a drag or an arrow key means. All that is known of a move is what it does to
// the picture, so no puzzle needs code of its own.
import { origins } from "../../src/output/html/script/pairing.js";

/** @typedef {{panel: number, at: Place}} Spot */
/**
 * @typedef {object} Option A legal move.
 * @property {number} index
 * @property {Shape[]} gone
 * @property {Shape[]} added
 * @property {Shape[]} targets Where it puts things, leaving out a walker that only pushes.
 * @property {Shape[]} sources Where those come from.
 * @property {Place | null} heading How far the pieces go, if they all go one way.
 */

/** @type {(shape: Shape) => Place} */
const centre = ({ bounds: [left, top, right, bottom] }) => [(left + right) / 2, (top + bottom) / 2];

/** @type {(a: Place, b: Place) => number} */
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(shapes: Shape[], spot: Spot) => boolean} */
const cover = (shapes, { panel, at: [x, y] }) =>
  shapes.some(({ bounds: [left, top, right, bottom], ...shape }) => {
    return shape.panel === panel && left <= x && x <= right && top <= y && y <= bottom;
  });

/** @type {(a: Place, b: Place) => boolean} */
const isSameWay = (a, b) => a.every((part, axis) => Math.sign(part) === Math.sign(b[axis]));

/** @type {(options: Option[], measure: (option: Option) => number) => Option[]} */
function least(options, measure) {
  const amounts = options.map(measure);
  const lowest = Math.min(...amounts);
  return options.filter((_, index) => amounts[index] <= lowest + 1e-6);
}

/** @type {(options: Option[], spot: Spot) => Option[]} */
const nearest = (options, { at }) =>
  least(options, ({ targets }) => Math.min(...targets.map((it) => apart(centre(it), at))));

/**
 * @param {GameView} view
 * @returns {Option[]}
 */
export function optionsOf({ picture, moves }) {
  return moves.map(({ change }, index) => {
    const [gone, added] = [change.gone, change.added].map((ids) =>
      ids.map((id) => picture.shapes[id]),
    );
    const moved = [...origins(gone, added)].filter(([to, from]) => apart(to.at, from.at) > 0);
    const pushed = moved.some(([to]) => !to.walks) ? moved.filter(([to]) => !to.walks) : moved;
    const ways = pushed.map(
      ([to, from]) => /** @type {Place} */ ([to.at[0] - from.at[0], to.at[1] - from.at[1]]),
    );
    const heading = ways.every((way) => isSameWay(way, ways[0])) ? (ways[0] ?? null) : null;
    const targets = pushed.length > 0 ? pushed.map(([to]) => to) : added;
    return { index, gone, added, targets, sources: pushed.map(([, from]) => from), heading };
  });
}

/**
 * The moves that a tap may mean. If there are several, they are `chosen` for the next tap.
 * @param {Option[]} all
 * @param {Option[]} chosen
 * @param {Spot} spot
 */
export function tapped(all, chosen, spot) {
  const arriving = chosen.filter(({ targets }) => cover(targets, spot));
  if (arriving.length > 0) return nearest(arriving, spot);
  const leaving = all.filter(({ sources }) => cover(sources, spot));
  // Of the moves that shuffle many pieces, as a flip does, the tap means the least that reaches it.
  const isShuffle = (/** @type {Option} */ it) => !it.heading && it.sources.length > 1;
  if (leaving.length > 0 && leaving.every(isShuffle)) return least(leaving, (it) => it.gone.length);
  if (leaving.length > 0) return leaving;
  const touching = all.filter(({ gone, targets }) => cover(targets, spot) || cover(gone, spot));
  // Of the moves that change cells in place, as a switch does, it means the one centred on it.
  if (touching.length > 0 && touching.every(({ sources }) => sources.length === 0)) {
    return least(touching, ({ gone, added }) => {
      const centres = [...gone, ...added].map(centre);
      /** @param {number} axis */
      const mean = (axis) => centres.reduce((sum, it) => sum + it[axis], 0) / centres.length;
      return apart([mean(0), mean(1)], spot.at);
    });
  }
  return touching.length > 0 ? touching : chosen.length > 1 ? nearest(chosen, spot) : [];
}

/**
 * The moves that go this way. Of those of one piece, only the shortest counts.
 * @param {Option[]} options
 * @param {Place} way
 */
export function headed(options, way) {
  const going = options.filter(({ heading }) => heading && isSameWay(heading, way));
  const isOnePiece = going.every(({ sources }) => sources[0] === going[0].sources[0]);
  return isOnePiece ? least(going, ({ heading }) => apart(heading ?? way, [0, 0])) : going;
}

/**
 * A piece that is dragged goes as near as it can. A swipe anywhere else is an arrow key.
 * @param {Option[]} all
 * @param {Spot} from
 * @param {Spot} to
 */
export function dragged(all, from, to) {
  const [across, down] = [0, 1].map((axis) => to.at[axis] - from.at[axis]);
  const leaving = all.filter(({ sources }) => cover(sources, from));
  if (leaving.length === 0)
    return headed(all, Math.abs(across) > Math.abs(down) ? [across, 0] : [0, down]);
  const onward = leaving.filter(
    ({ heading }) => !heading || heading[0] * across + heading[1] * down > 0,
  );
  return least(onward, ({ heading, targets }) =>
    heading
      ? apart(heading, [across, down])
      : Math.min(...targets.map((it) => apart(centre(it), to.at))),
  );
}
