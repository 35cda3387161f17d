// Draws a picture's shapes, and lets them glide from one state to the next.
import { bitmapOf } from "./bitmap.js";
import { html, legend, note, styled, svg } from "./dom.js";
import { origins } from "./pairing.js";
import { createZoom } from "./zoom.js";

/** More shapes than this are painted, and do not glide. */
const MOST_ELEMENTS = 3000;

/** @param {Shape} shape */
export function partsOf({ path, fill, stroke, width, text, label: [x, y], font, ink }) {
  const body = path && svg("path", { d: path, fill, stroke, "stroke-width": width });
  const label = text && svg("text", { x, y, "font-size": font, fill: ink }, text);
  return [body, label].filter((part) => part !== "");
}

/** @param {Place} place */
export const translation = ([x, y]) => `${x}px ${y}px`;

/**
 * A rectangle for each run of cells that were expanded in the first `turns`.
 * @param {Picture} picture
 * @param {number} turns
 */
function shading({ expanded, unit, scale }, turns) {
  /** @type {[row: number, col: number, length: number][]} */
  const runs = [];
  for (const [row, col, turn] of expanded) {
    const last = runs.at(-1);
    if (turn >= turns) continue;
    if (last && last[0] === row && last[1] + last[2] === col) last[2]++;
    else runs.push([row, col, 1]);
  }
  const side = unit * scale;
  const rectangles = runs.map(([row, col, length]) => {
    const corner = `${col * side - unit / 2} ${row * side - unit / 2}`;
    return `M${corner}h${length * side}v${side}h-${length * side}z`;
  });
  return rectangles.join("");
}

/**
 * @param {Picture} picture
 * @param {number} number
 */
function createPanel({ panels, fixed, shapes, unit }, number) {
  const { title } = panels[number];
  const canvas = svg("svg", { class: "picture", role: "img" });
  /** @type {Map<number, SVGGElement>} */
  const groups = new Map();
  /** @param {number} depth */
  function layer(depth) {
    const known = groups.get(depth);
    if (known) return known;
    const above = [...groups.keys()].filter((other) => other > depth).sort((a, b) => a - b);
    const group = canvas.insertBefore(svg("g"), groups.get(above[0]) ?? null);
    groups.set(depth, group);
    return group;
  }
  const labelled = [...fixed, ...shapes].filter((it) => it.panel === number && it.text);
  const font = labelled.reduce((smallest, it) => Math.min(smallest, it.font), Infinity);
  const zoom = createZoom(canvas, unit, font);
  const element = html("div", { class: "panel" }, title && html("h3", {}, title), zoom);
  return { element, canvas, layer, view: /** @type {View | null} */ (null) };
}

/**
 * @param {Picture} picture
 * @param {string} description For those who cannot see it.
 */
export function createStage(picture, description) {
  const panels = picture.panels.map((_, number) => createPanel(picture, number));
  const [shade, ahead, behind] = [
    svg("path", { class: "shading" }),
    svg("polyline", { class: "route ahead" }),
    svg("polyline", { class: "route" }),
  ];
  const origin = svg("circle", { class: "origin" });
  /** @type {Map<Shape, SVGGElement>} */
  let pieces = new Map();
  /** @type {SVGElement[]} */
  let bitmaps = [];
  let [shaded, isFirst] = [-1, true];

  /** @type {(shape: Shape, kind: string) => SVGGElement} */
  function enter(shape, kind) {
    const piece = svg("g", { class: kind }, partsOf(shape));
    piece.style.translate = translation(shape.at);
    return panels[shape.panel].layer(shape.depth).appendChild(piece);
  }

  /** @param {Shape[]} shapes One bitmap for the ground of each panel, and one for what lies on it. */
  function paint(shapes) {
    const groups = Map.groupBy(shapes, (it) => `${it.panel} ${it.depth < picture.surface}`);
    return [...groups.values()].map((group) => {
      const { layer, view } = panels[group[0].panel];
      const depth = group.reduce((lowest, it) => Math.min(lowest, it.depth), Infinity);
      return layer(depth).appendChild(bitmapOf(group, view ?? [0, 0, 1, 1]));
    });
  }

  /** @param {Picture} picture Makes room for its shapes too. */
  function fit({ panels: wanted, unit }) {
    panels.forEach((panel, index) => {
      const [a, b] = [wanted[index].view, panel.view ?? wanted[index].view];
      const [x, y] = [0, 1].map((axis) => Math.min(a[axis], b[axis]));
      const [right, bottom] = [0, 1].map((it) => Math.max(a[it] + a[it + 2], b[it] + b[it + 2]));
      panel.view = [x, y, right - x, bottom - y];
      panel.canvas.setAttribute("viewBox", panel.view.join(" "));
      styled(panel.element, { cols: (right - x) / unit, rows: (bottom - y) / unit });
    });
  }

  /**
   * The walker takes its way round corners, and what it pushes waits for it.
   * @param {SVGGElement} piece
   * @param {Place[]} places
   */
  function walk(piece, places) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const duration = parseFloat(getComputedStyle(element).getPropertyValue("--glide"));
    piece.animate({ translate: places.map(translation) }, 1.4 * duration);
    styled(element, { wait: `${(1.4 * duration * (places.length - 2)) / (places.length - 1)}ms` });
  }

  /**
   * @param {Shape[]} shapes
   * @param {{changed?: Set<Shape>, via?: Place[]}} move What the last move changed, and its path.
   */
  function show(shapes, { changed, via = [] } = {}) {
    for (const bitmap of bitmaps) bitmap.remove();
    bitmaps = shapes.length > MOST_ELEMENTS ? paint(shapes) : [];
    if (bitmaps.length > 0) shapes = [];
    const [found, leaving] = [origins([...pieces.keys()], shapes), new Set(pieces.values())];
    /** @type {typeof pieces} */
    const placed = new Map();
    styled(element, { wait: "0ms" });
    for (const shape of shapes) {
      const old = found.get(shape);
      const piece = (old && pieces.get(old)) ?? enter(shape, isFirst ? "piece" : "piece entering");
      if (old && old !== shape) {
        piece.replaceChildren(...partsOf(shape));
        piece.style.translate = translation(shape.at);
        if (shape.walks && via.length > 1) walk(piece, [old.at, ...via]);
      }
      piece.classList.toggle("walker", shape.walks && via.length > 1);
      piece.classList.toggle("changed", changed?.has(shape) ?? false);
      leaving.delete(piece);
      placed.set(shape, piece);
    }
    for (const piece of leaving) {
      piece.setAttribute("class", "piece leaving");
      setTimeout(() => piece.remove(), 400);
    }
    [pieces, isFirst] = [placed, false];
  }

  /**
   * @param {Place[]} places The walker's whole route.
   * @param {number} passed How many of them are behind it.
   */
  function trace(places, passed) {
    if (places.length < 2) return;
    if (!ahead.hasAttribute("points")) ahead.setAttribute("points", places.join(" "));
    behind.setAttribute("points", places.slice(0, passed).join(" "));
    styled(origin, { radius: "calc(1.1 * var(--thick))" }).style.translate = translation(places[0]);
  }

  /** @param {number} turns */
  function shadeExpanded(turns) {
    if (turns !== shaded) shade.setAttribute("d", shading(picture, (shaded = turns)));
  }

  const element = html(
    "div",
    { class: "stage" },
    panels.map((panel) => panel.element),
    picture.expanded.length > 0 && legend([[html("span", { class: "swatch" }), "expanded"]]),
    picture.scale > 1 &&
      note(`One cell here is ${picture.scale} by ${picture.scale} of the map's.`),
  );
  fit(picture);
  if (picture.fixed.length > MOST_ELEMENTS) paint(picture.fixed);
  else for (const shape of picture.fixed) enter(shape, "fixed");
  panels[0]?.layer(picture.surface - 0.5).append(shade, ahead, behind, origin);
  for (const { canvas } of panels) canvas.setAttribute("aria-label", description);
  return { element, panels, show, trace, shadeExpanded, fit };
}
