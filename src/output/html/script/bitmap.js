// Paints shapes that are too many to be elements each.
import { svg } from "./dom.js";

const LONGEST_BITMAP = 2400;

/**
 * @param {Shape[]} shapes
 * @param {View} view
 */
export function bitmapOf(shapes, [x, y, width, height]) {
  const scale = LONGEST_BITMAP / Math.max(width, height);
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.ceil(width * scale), Math.ceil(height * scale)];
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) return svg("g");
  pen.lineCap = pen.lineJoin = "round";
  [pen.textAlign, pen.textBaseline] = ["center", "middle"];
  /** @type {Map<string, Path2D>} */
  const paths = new Map();
  for (const shape of shapes.toSorted((a, b) => a.depth - b.depth)) {
    pen.setTransform(scale, 0, 0, scale, (shape.at[0] - x) * scale, (shape.at[1] - y) * scale);
    const path = paths.get(shape.path) ?? new Path2D(shape.path);
    paths.set(shape.path, path);
    if (shape.fill !== "none") {
      pen.fillStyle = shape.fill;
      pen.fill(path);
    }
    if (shape.width > 0) {
      [pen.strokeStyle, pen.lineWidth] = [shape.stroke, shape.width];
      pen.stroke(path);
    }
    if (shape.text && shape.font * scale >= 4) {
      [pen.fillStyle, pen.font] = [shape.ink, `bold ${shape.font}px sans-serif`];
      pen.fillText(shape.text, ...shape.label);
    }
  }
  const size = { width: canvas.width / scale, height: canvas.height / scale };
  return svg("image", { x, y, ...size, href: canvas.toDataURL() });
}
