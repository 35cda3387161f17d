// The parts of a picture that a finger can mean.

/** @typedef {{panel: number, at: Place}} Spot */
/** @typedef {[left: number, top: number, right: number, bottom: number]} Box */
/** @typedef {{panel: number, boxes: Box[], centre: Place}} Area */

/** @type {(box: Box) => Place} */
export const centreOf = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];

/** @type {(a: Place, b: Place) => number} */
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(box: Box, at: Place) => number} It is 0 inside. */
export const outside = ([left, top, right, bottom], [x, y]) =>
  Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));

/** @type {(area: Area, spot: Spot) => boolean} */
export const covers = ({ panel, boxes }, spot) =>
  panel === spot.panel && boxes.some((box) => outside(box, spot.at) === 0);

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 */
export function least(items, measure) {
  const amounts = items.map(measure);
  const lowest = amounts.reduce((a, b) => Math.min(a, b), Infinity);
  return items.filter((_, index) => amounts[index] <= lowest + 1e-6);
}

/**
 * The cells of a shape. A small one still has a whole cell.
 * @param {{panel: number, bounds: Box, at?: Place, cells?: [number, number][]}} shape
 * @param {number} unit
 * @returns {Area}
 */
export function areaOf({ panel, bounds, at, cells }, unit) {
  /** @type {(at: Place) => Box} */
  const cell = ([x, y]) => [x - unit / 2, y - unit / 2, x + unit / 2, y + unit / 2];
  const centre = centreOf(bounds);
  if (at && cells) {
    const boxes = cells.map(([row, col]) => cell([at[0] + col * unit, at[1] + row * unit]));
    return { panel, centre, boxes };
  }
  // The colours of a sprite are shapes, each in some part of its cell.
  const nearest = /** @type {Place} */ (centre.map((it) => Math.round(it / unit) * unit));
  const fits = cell(nearest).every((edge, side) =>
    side < 2 ? edge <= bounds[side] : edge >= bounds[side],
  );
  if (fits) return { panel, centre: nearest, boxes: [cell(nearest)] };
  const grown = cell(centre).map((edge, side) =>
    (side < 2 ? Math.min : Math.max)(edge, bounds[side]),
  );
  return { panel, centre, boxes: [/** @type {Box} */ (grown)] };
}

/**
 * Gives the cup or the stack that a shape is in, if any. It gives the same object for the same one.
 * @param {Picture} picture
 * @returns {(shape: Shape) => Area | undefined}
 */
export function holdersOf({ fixed, shapes, unit }) {
  const all = [...fixed, ...shapes].filter((it) => it.holding);
  const cups = all.filter((it) => it.holding === "cup");
  /** @type {Area[]} A cup's label, under it, is part of it. */
  const holders = cups.map(({ panel, bounds }) => {
    const [left, top, right, bottom] = bounds;
    const box = [left - unit / 4, top - unit / 2, right + unit / 4, bottom + unit];
    return { panel, centre: centreOf(bounds), boxes: [/** @type {Box} */ (box)] };
  });
  const stacked = all.filter((it) => it.holding === "stacked");
  const half = stacked.reduce((most, it) => Math.max(most, it.bounds[2] - it.at[0]), unit / 2);
  const [top, bottom] = [
    stacked.reduce((most, it) => Math.min(most, it.bounds[1] - unit), Infinity),
    stacked.reduce((most, it) => Math.max(most, it.bounds[3] + unit), -Infinity),
  ];
  for (const x of new Set(stacked.map((it) => it.at[0])))
    holders.push({ panel: 0, centre: [x, bottom], boxes: [[x - half, top, x + half, bottom]] });
  return ({ panel, bounds }) => {
    const at = centreOf(bounds);
    const around = holders.filter((it) => covers(it, { panel, at }));
    return least(around, (it) => Math.abs(it.centre[0] - at[0]))[0];
  };
}

/**
 * Tells of each tap and drag on a stage.
 * @param {{canvas: SVGSVGElement}[]} panels
 * @param {(from: Spot, to: Spot, isDrag: boolean) => void} act
 */
export function onGesture(panels, act) {
  panels.forEach(({ canvas }, panel) => {
    /** @type {(event: PointerEvent) => Spot} */
    const spot = ({ clientX, clientY }) => {
      const inverse = canvas.getScreenCTM()?.inverse();
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(inverse);
      return { panel, at: [x, y] };
    };
    canvas.addEventListener("pointerdown", (down) => {
      if (down.button !== 0) return;
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointerup = (up) => {
        canvas.onpointerup = null;
        const pixels = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
        act(spot(down), spot(up), pixels > 12);
      };
    });
  });
}
