// Positions, as tokens on a map.
import { html, indices, legend, note, styled, svg } from "./dom.js";

/** A map with a longer side than this has no room for lines or glyphs in its cells. */
const LONGEST_DETAILED = 48;
/** These are translucent, to suit both the light and the dark card behind them. */
const WALL = [98, 106, 126, 215];
const EXPANDED = [240, 166, 30, 95];

/** @typedef {{slot: number, paint: Paint, isRound: boolean}} Token */

/**
 * The layer above a map or a board that tokens move in.
 * @param {{rows: number, cols: number, scale: number}} area
 * @param {Token[]} tokens
 * @param {Cell[]} path The cells that a lone token passes in the solution.
 * @returns {View}
 */
export function createOverlay({ rows, cols, scale }, tokens, path) {
  const size = Math.max(1, Math.max(rows, cols) / 24);
  /** @param {Cell} cell */
  const centre = (cell) => [(Number(cell[1]) + 0.5) / scale, (Number(cell[0]) + 0.5) / scale];
  /**
   * @param {SVGElement} marker
   * @param {Cell} cell
   */
  function place(marker, cell) {
    marker.style.translate = centre(cell)
      .map((at) => `${at}px`)
      .join(" ");
    marker.style.scale = String(size);
    return marker;
  }
  const points = path.map((cell) => String(centre(cell)));
  const ahead = svg("polyline", {
    class: "ahead",
    points: points.join(" "),
    "stroke-width": 0.12 * size,
  });
  const behind = svg("polyline", { "stroke-width": 0.17 * size });
  const ends = [path[0], path[path.length - 1]]
    .filter(Boolean)
    .map((cell, index) =>
      place(
        svg("g", { class: "end" }, svg("circle", { r: 0.3 }), svg("text", {}, "SG"[index])),
        cell,
      ),
    );
  const markers = tokens.map(({ paint, isRound }) => {
    const body = svg("rect", {
      x: -0.37,
      y: -0.37,
      width: 0.74,
      height: 0.74,
      rx: isRound ? 0.37 : 0.12,
    });
    return styled(svg("g", { class: "token" }, body, svg("text", {}, paint.text)), {
      fill: paint.fill,
      text: paint.ink,
    });
  });
  return {
    element: svg(
      "svg",
      { class: "overlay", viewBox: `0 0 ${cols} ${rows}` },
      ahead,
      behind,
      ends,
      markers,
    ),
    show(cells, { moves = 0 }) {
      behind.setAttribute("points", points.slice(0, moves + 1).join(" "));
      markers.forEach((marker, index) => place(marker, cells[tokens[index].slot]));
    },
  };
}

/**
 * Red, green, blue and alpha for each kind of ground.
 * @param {Ground["terrain"]} terrain
 * @param {Map<string, Look>} looks
 */
function terrainColors(terrain, looks) {
  // Ground that nothing stood on is taken for a wall, unless the map has the usual sign for one.
  const hasHashes = terrain.some(({ glyph }) => glyph === "#");
  const walked = terrain.filter((kind) => kind.isWalked).map((kind) => Number(kind.value));
  /** @param {number} value */
  const isAmongWalked = (value) =>
    walked.some((it) => it < value) && walked.some((it) => it > value);
  /** @param {Ground["terrain"][0]} kind */
  const isWall = ({ value, glyph, isWalked }) =>
    !isWalked &&
    !isAmongWalked(Number(value)) &&
    (hasHashes ? glyph === "#" : walked.length > 1 || !". ".includes(glyph));
  const floors = terrain
    .filter((kind) => !isWall(kind))
    .map((kind) => kind.value)
    .sort((a, b) => Number(a) - Number(b));
  const areNumbers = floors.every((value) => Number.isFinite(Number(value)));
  return terrain.map(({ value }) => {
    const color = looks.get(value)?.color;
    if (color) return [...[1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16)), 255];
    if (!floors.includes(value)) return WALL;
    return [...WALL.slice(0, 3), areNumbers ? (110 * floors.indexOf(value)) / floors.length : 0];
  });
}

/** @param {number[]} color */
function swatch([red, green, blue, alpha]) {
  const layer = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
  return html("span", {
    class: "swatch",
    style: `background: linear-gradient(${layer}, ${layer}), var(--card)`,
  });
}

/**
 * A canvas with a pixel for each cell.
 * @param {HTMLCanvasElement} canvas
 * @param {[position: number, color: number[]][]} cells
 */
function paintCells(canvas, cells) {
  const image = new ImageData(canvas.width, canvas.height);
  for (const [position, color] of cells) image.data.set(color, 4 * position);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/**
 * @param {Ground} ground
 * @param {Map<string, Look>} looks
 * @param {View} overlay
 * @returns {View}
 */
export function createMap({ rows, cols, scale, terrain, runs, expanded }, looks, overlay) {
  const kinds = runs.flatMap(([kind, length]) => indices(length).fill(kind));
  const colors = terrainColors(terrain, looks);
  const [base, shading] = ["terrain", "shading"].map((name) =>
    html("canvas", { class: name, width: cols, height: rows }),
  );
  paintCells(
    base,
    kinds.map((kind, position) => [position, colors[kind]]),
  );

  const isDetailed = Math.max(rows, cols) <= LONGEST_DETAILED;
  const footprints = svg("path", { class: "footprints" });
  /** @param {number} kind */
  const glyphOf = (kind) =>
    looks.get(terrain[kind].value)?.glyph ??
    (terrain.length > 2 && terrain[kind].glyph !== "#" ? terrain[kind].glyph : "");
  if (isDetailed) {
    const lines = [
      ...indices(rows).map((row) => `M0 ${row}h${cols}`),
      ...indices(cols).map((col) => `M${col} 0v${rows}`),
    ];
    const glyphs = kinds.map((kind, position) => {
      const look = looks.get(terrain[kind].value);
      const style = look?.color ? `fill: ${look.isLight ? "#000" : "#fff"}` : "";
      const [x, y] = [(position % cols) + 0.5, Math.floor(position / cols) + 0.5];
      return svg("text", { x, y, "font-size": 0.42, style }, glyphOf(kind));
    });
    overlay.element.prepend(
      svg("path", { class: "lattice", d: lines.join("") }),
      ...glyphs.filter((text) => text.textContent),
      footprints,
    );
  }

  const needsKey = terrain.length > 1 && terrain.length <= (isDetailed ? 2 : 10);
  /** @type {[Element, string][]} */
  const entries = needsKey ? terrain.map((kind, index) => [swatch(colors[index]), kind.glyph]) : [];
  if (expanded.length > 0) entries.push([swatch(EXPANDED), "expanded"]);
  const map = html(
    "div",
    { class: "map", role: "img", "aria-label": `a map of ${rows} by ${cols} cells` },
    base,
    shading,
    overlay.element,
  );
  let shaded = -1;
  return {
    element: html(
      "div",
      { class: "ground" },
      styled(map, { rows, cols }),
      legend(entries),
      note(scale > 1 ? `One cell here is ${scale} by ${scale} of the map's.` : null),
    ),
    show(cells, progress) {
      const { expansions = Infinity } = progress;
      overlay.show(cells, progress);
      if (shaded === expansions) return;
      shaded = expansions;
      const positions = expanded
        .filter(([, turn]) => turn < expansions)
        .map(([position]) => position);
      paintCells(
        shading,
        positions.map((position) => [position, EXPANDED]),
      );
      if (isDetailed)
        footprints.setAttribute(
          "d",
          positions
            .map((at) => `M${(at % cols) + 0.17} ${Math.floor(at / cols) + 0.17}h0`)
            .join(""),
        );
    },
  };
}
