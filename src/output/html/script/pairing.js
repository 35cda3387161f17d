// States do not say which of two equal pieces has moved, so that is guessed here.

/** More pieces of one kind than this do not look for the nearest place. */
const MOST_PAIRED = 200;

/** @type {(a: Shape, b: Shape) => number} */
const distance = (a, b) => Math.hypot(a.at[0] - b.at[0], a.at[1] - b.at[1]);

/** @param {Shape} shape Shapes of one kind can be the same piece. */
function kindOf({ panel, depth, identity, at }) {
  return `${panel} ${depth} ${identity === null ? `at ${at}` : `is ${identity}`}`;
}

/**
 * Finds the shape that each new one was before, if it was there at all.
 * @param {Shape[]} before
 * @param {Shape[]} after
 * @returns {Map<Shape, Shape>}
 */
export function origins(before, after) {
  const [was, found] = [Map.groupBy(before, kindOf), new Map()];
  for (const [kind, shapes] of Map.groupBy(after, kindOf)) {
    const places = Map.groupBy(was.get(kind) ?? [], (shape) => String(shape.at));
    const arrived = shapes.filter((shape) => {
      const stayed = places.get(String(shape.at))?.shift();
      return !(stayed && found.set(shape, stayed));
    });
    const left = [...places.values()].flat();
    // Where a piece is taken, the one that moved is the one that jumped over it.
    const sign = left.length > arrived.length ? -1 : 1;
    for (const shape of left.length > MOST_PAIRED ? [] : arrived) {
      const origin = left.sort((a, b) => sign * (distance(b, shape) - distance(a, shape))).pop();
      if (origin) found.set(shape, origin);
    }
  }
  return found;
}
