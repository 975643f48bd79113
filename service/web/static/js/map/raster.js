/**
 * Fills shapes by scan lines. A canvas's own `fill` is too slow for a country's zones, and it
 * leaves a pale seam between neighbours. Here each sample belongs to one shape, and a shape that
 * falls between the samples costs nothing.
 */

/** @import { Shapes } from "./shapes.js" */

/** Where edges cross the lines of samples, each as `line * (size + 1) + column`. */
let crossings = new Int32Array(1024);

/**
 * @param {Uint32Array} samples a square of them, row by row
 * @param {Shapes} shapes
 * @param {Uint32Array} colours one for each shape
 * @param {{left: number, top: number, scale: number, size: number}} square
 *   all in samples: its corner, the world's width and its own
 */
export function fillShapes(samples, shapes, colours, { left, top, scale, size }) {
  const { firstRing, firstPoint, xy, index } = shapes;
  const { boxes } = index;
  // The first sample whose middle is at or past a coordinate.
  const columnAt = (/** @type {number} */ x) =>
    Math.max(0, Math.min(size, Math.ceil(x * scale - 0.5) - left));
  const lineAt = (/** @type {number} */ y) =>
    Math.max(0, Math.min(size, Math.ceil(y * scale - 0.5) - top));

  const [right, bottom] = [left + size, top + size];
  for (const row of index.within([left / scale, top / scale, right / scale, bottom / scale])) {
    if (columnAt(boxes[4 * row]) === columnAt(boxes[4 * row + 2])) continue;
    if (lineAt(boxes[4 * row + 1]) === lineAt(boxes[4 * row + 3])) continue;
    let count = 0;
    for (let ring = firstRing[row]; ring < firstRing[row + 1]; ring++) {
      let before = lineAt(xy[2 * firstPoint[ring] + 1]);
      for (let at = 2 * firstPoint[ring] + 2; at < 2 * firstPoint[ring + 1]; at += 2) {
        const after = lineAt(xy[at + 1]);
        if (after === before) continue;
        if (count + size > crossings.length) crossings = widened(crossings, 2 * (count + size));
        // Always from the upper end, so that both neighbours find the same crossings.
        const upper = before < after ? at - 2 : at;
        const slope = (xy[at] - xy[at - 2]) / (xy[at + 1] - xy[at - 1]);
        for (let line = Math.min(before, after); line < Math.max(before, after); line++) {
          const x = xy[upper] + slope * ((top + line + 0.5) / scale - xy[upper + 1]);
          crossings[count++] = line * (size + 1) + columnAt(x);
        }
        before = after;
      }
    }
    const sorted = crossings.subarray(0, count).sort();
    for (let at = 0; at < count; at += 2) {
      const line = Math.floor(sorted[at] / (size + 1));
      samples.fill(colours[row], sorted[at] - line, sorted[at + 1] - line);
    }
  }
}

/** @param {Int32Array} old @param {number} length */
function widened(old, length) {
  const wider = new Int32Array(length);
  wider.set(old);
  return wider;
}
