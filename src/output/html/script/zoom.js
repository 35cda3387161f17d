// Enlarges a picture whose cells or labels are too small to make out.
import { html, styled } from "./dom.js";

/** In pixels: the least that can be made out, and a cell that needs no more. */
const LEGIBLE = { cell: 10, font: 8, enough: 48 };

/**
 * @param {SVGSVGElement} canvas
 * @param {number} unit The side of a cell.
 * @param {number} font The size of the smallest label.
 */
export function createZoom(canvas, unit, font) {
  const lens = html("div", { class: "lens" }, canvas);
  const [closer, further] = [
    html("button", { "aria-label": "Zoom in" }, "+"),
    html("button", { "aria-label": "Zoom out" }, "−"),
  ];
  const buttons = html("div", { class: "zoom", hidden: "" }, closer, further);
  let [times, plainWidth] = [1, 0];

  function measure() {
    const { width, height } = canvas.viewBox.baseVal;
    const pixels = canvas.getBoundingClientRect().width / width;
    if (!(pixels > 0)) return;
    const isSmall = unit * pixels < LEGIBLE.cell || font * pixels < LEGIBLE.font;
    buttons.hidden = times === 1 && !isSmall;
    [closer.disabled, further.disabled] = [!isSmall && unit * pixels > LEGIBLE.enough, times === 1];
    // A route is no wider than a corridor, unless it could not be seen then.
    const thick = Math.min(Math.max(0.14 * unit, width / 150, height / 150), 0.6 * unit);
    styled(canvas, { thick: `${Math.max(thick, 1.25 / pixels)}px` });
  }

  /** @param {number} factor The middle of the view stays where it is. */
  function magnify(factor) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = lens;
    if (times === 1) plainWidth = clientWidth;
    times *= factor;
    lens.classList.toggle("zoomed", times > 1);
    canvas.style.width = times > 1 ? `${plainWidth * times}px` : "";
    lens.scrollTo(
      (scrollLeft + clientWidth / 2) * factor - lens.clientWidth / 2,
      (scrollTop + clientHeight / 2) * factor - lens.clientHeight / 2,
    );
    measure();
  }
  closer.addEventListener("click", () => magnify(2));
  further.addEventListener("click", () => magnify(0.5));
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(lens);
  return [lens, buttons];
}
