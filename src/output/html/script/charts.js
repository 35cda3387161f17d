// The plots of g, h and f along the path, and of the expansions in each f-layer.
import { card, html, indices, legend, note, rounded, svg } from "./dom.js";

const HEIGHT = 230;
const MARGIN = { top: 18, right: 26, bottom: 38, left: 48 };
const BASELINE = HEIGHT - MARGIN.bottom;
/** A longer path is plotted from a sample. */
const MOST_POINTS = 2000;

const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 })
  .format;

/**
 * Round numbers from 0 to `most` or just past it.
 * @param {number} most
 * @param {number} least The least step between them.
 */
function ticks(most, least) {
  const rough = Math.max(most / 5, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  return indices(Math.max(1, Math.ceil(most / step)) + 1).map((index) => index * step);
}

/**
 * Redraws itself to fit, so that its text keeps one size on any screen.
 * @param {string} description
 * @param {string} across What the horizontal axis measures.
 * @param {number[]} levels The marks on the vertical axis, evenly spaced.
 * @param {(width: number) => SVGElement[]} draw
 */
function chart(description, across, levels, draw) {
  const plot = svg("svg", {
    class: "chart",
    width: "100%",
    height: HEIGHT,
    role: "img",
    "aria-label": description,
  });
  const box = html("div", {}, plot);
  new ResizeObserver(() => {
    const width = box.clientWidth - MARGIN.left - MARGIN.right;
    const rules = levels.flatMap((level, index) => {
      const y = heightAt(index / (levels.length - 1));
      return [
        svg("line", { class: "rule", x2: width, y1: y, y2: y }),
        svg("text", { x: -8, y: y + 4, "text-anchor": "end" }, brief(level)),
      ];
    });
    const title = svg("text", { x: width / 2, y: HEIGHT - 3, "text-anchor": "middle" }, across);
    if (width > 0)
      plot.replaceChildren(
        svg("g", { transform: `translate(${MARGIN.left})` }, rules, title, draw(width)),
      );
  }).observe(box);
  return box;
}

/** @param {number} share From 0 at the baseline to 1 at the top. */
function heightAt(share) {
  return BASELINE - share * (BASELINE - MARGIN.top);
}

/** @type {(x: number, text: string) => SVGElement} */
const mark = (x, text) => svg("text", { x, y: BASELINE + 17, "text-anchor": "middle" }, text);

/**
 * @param {Run} run
 * @param {(index: number) => void} seek
 */
export function createPathChart({ frames, isScored }, seek) {
  const last = frames.length - 1;
  const sample = indices(frames.length).filter(
    (index) => index % Math.ceil(frames.length / MOST_POINTS) === 0 || index === last,
  );
  /** @type {Record<string, (frame: Frame) => number>} */
  const series = {
    f: ({ g, h }) => Number(g) + Number(h),
    g: ({ g }) => Number(g),
    h: ({ h }) => Number(h),
  };
  const amounts = sample
    .flatMap((index) => Object.values(series).map((amount) => amount(frames[index])))
    .filter(Number.isFinite);
  // Where a score is maximised, a move may score below zero.
  const [least, most] = [Math.min(0, ...amounts), Math.max(0, ...amounts)];
  const [, step] = ticks(most - least, amounts.every(Number.isInteger) ? 1 : 1e-9);
  const [lowest, highest] = [Math.floor(least / step), Math.ceil(most / step)];
  const levels = indices(Math.max(1, highest - lowest) + 1).map((index) => (lowest + index) * step);
  /** @param {number} amount */
  const y = (amount) => heightAt((amount / step - lowest) / (levels.length - 1));
  const cursor = svg("line", { class: "cursor", y1: MARGIN.top, y2: BASELINE });
  let [current, unit] = [0, 0];

  /** @param {number} index */
  function point(index) {
    current = index;
    cursor.setAttribute("transform", `translate(${index * unit})`);
  }
  const plot = chart("g, h and f after each move", "move", levels, (width) => {
    unit = width / last;
    point(current);
    const lines = Object.entries(series).map(([name, amount]) => {
      const known = sample.filter((index) => Number.isFinite(amount(frames[index])));
      return svg("polyline", {
        class: `series ${name}`,
        points: known.map((index) => `${index * unit},${y(amount(frames[index]))}`).join(" "),
      });
    });
    return [
      ...ticks(last, 1)
        .filter((move) => move <= last)
        .map((move) => mark(move * unit, brief(move))),
      cursor,
      ...lines,
    ];
  });
  plot.addEventListener("click", ({ clientX }) =>
    seek(Math.round((clientX - plot.getBoundingClientRect().left - MARGIN.left) / unit)),
  );
  /** @param {string} name */
  const stroke = (name) =>
    svg("svg", { width: 28, height: 8 }, svg("path", { class: `series ${name}`, d: "M2 4h24" }));
  const key = legend([
    [stroke("g"), isScored ? "g, scored so far" : "g, paid so far"],
    [stroke("h"), "h, the estimate"],
    [stroke("f"), "f = g + h"],
  ]);
  return { element: card("Along the path", plot, key), point };
}

/** @param {Run} run */
export function createLayerChart({ layers, notes }) {
  const counts = layers.map(([, , expanded]) => expanded);
  const most = Math.max(...counts);
  const isLogarithmic = most >= 1000 * Math.max(1, Math.min(...counts));
  const levels = isLogarithmic
    ? indices(Math.ceil(Math.log10(most)) + 1).map((power) => 10 ** power)
    : ticks(most, 1);
  const measure = isLogarithmic ? Math.log10 : Number;
  const plot = chart("states expanded at each value of f", "f", levels, (width) => {
    // The axis is to scale, with room at each end for half of the least gap between two bars.
    const [first, last] = [layers[0][0], layers[layers.length - 1][1]];
    const gaps = layers.slice(1).map(([lowest], index) => lowest - layers[index][1]);
    const gap = Math.max(Math.min(...gaps, last - first || 1), (last - first) / 200);
    const pitch = (width * gap) / (last - first + gap);
    const thickness = Math.max(1, Math.min(0.8 * pitch, 56));
    /** @param {number} f */
    const across = (f) => (pitch * (f - first)) / gap + pitch / 2;
    const bars = layers.flatMap(([lowest, highest, expanded]) => {
      const [x, extent] = [across(lowest), across(highest) - across(lowest)];
      const y = Math.min(
        BASELINE - 2,
        heightAt(measure(expanded) / measure(levels[levels.length - 1])),
      );
      const range =
        lowest === highest
          ? `f = ${rounded(lowest)}`
          : `f from ${rounded(lowest)} to ${rounded(highest)}`;
      const bar = svg(
        "rect",
        { class: "bar", x: x - thickness / 2, y, width: thickness + extent, height: BASELINE - y },
        svg("title", {}, `${range}: ${rounded(expanded)} expanded`),
      );
      const count = svg("text", { x, y: y - 5, "text-anchor": "middle" }, brief(expanded));
      return pitch > 38 ? [bar, count] : [bar];
    });
    const areWhole = layers.every(([lowest]) => Number.isInteger(lowest));
    const [, step] = ticks(last - first, areWhole ? 1 : 1e-3);
    const round = indices(7).map((index) => (Math.ceil(first / step) + index) * step);
    const marked = pitch > 44 ? layers.map(([f]) => f) : round.filter((f) => f <= last);
    return [...bars, ...marked.map((f) => mark(across(f), rounded(f)))];
  });
  const remarks = [
    isLogarithmic && "The scale is logarithmic.",
    layers.some(([lowest, highest]) => lowest !== highest) && "A bar covers a range of f.",
    notes.layers,
  ];
  return card("Expansions in each f-layer", plot, note(remarks.filter(Boolean).join(" ")));
}
