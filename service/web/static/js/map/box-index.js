/** Finds the boxes that meet another without looking at them all: a packed R-tree in Z-order. */

/** @import { Point } from "../api/types.js" */
/** @import { Box } from "./mercator.js" */
import { xOf, yOf } from "./mercator.js";

const BRANCHES = 16;
const ORDER_BITS = 14;

export class BoxIndex {
  /** The rows, with neighbours together. */
  #rows;
  /** The boxes in that order, then a box around each 16 of them, and so on up to one. */
  #levels;

  /** @param {Float64Array} boxes the left, top, right and bottom of each row */
  constructor(boxes) {
    const count = boxes.length / 4;
    this.boxes = boxes;
    this.whole = /** @type {Box} */ (/** @type {unknown} */ ([...merged(boxes, count || 1)]));
    this.#rows = inZOrder(boxes, this.whole);
    const sorted = new Float64Array(boxes.length);
    for (let at = 0; at < sorted.length; at++)
      sorted[at] = boxes[4 * this.#rows[at >> 2] + (at & 3)];
    this.#levels = [sorted];
    for (let level = sorted; level.length > 4; this.#levels.push(level)) {
      level = merged(level, BRANCHES);
    }
  }

  /**
   * The rows whose boxes meet this one, in their own order. It gives up once it has over `most`.
   * @param {Box} box
   */
  within([left, top, right, bottom], most = Infinity) {
    /** @type {number[]} */
    const found = [];
    /** @param {number} depth @param {number} first */
    const visit = (depth, first) => {
      const boxes = this.#levels[depth];
      const end = Math.min(first + BRANCHES, boxes.length / 4);
      for (let at = first; at < end && found.length <= most; at++) {
        const across = boxes[4 * at] <= right && boxes[4 * at + 2] >= left;
        if (!(across && boxes[4 * at + 1] <= bottom && boxes[4 * at + 3] >= top)) continue;
        if (depth) visit(depth - 1, at * BRANCHES);
        else found.push(this.#rows[at]);
      }
    };
    visit(this.#levels.length - 1, 0);
    return Uint32Array.from(found).sort();
  }
}

/** @type {WeakMap<Point[], BoxIndex>} */
const indexes = new WeakMap();

/** The index of a list of points, which is made once for each list. @param {Point[]} points */
export function indexOf(points) {
  let index = indexes.get(points);
  if (!index) {
    const boxes = new Float64Array(4 * points.length);
    points.forEach(({ lon, lat }, at) => {
      boxes[4 * at] = boxes[4 * at + 2] = xOf(lon);
      boxes[4 * at + 1] = boxes[4 * at + 3] = yOf(lat);
    });
    index = new BoxIndex(boxes);
    indexes.set(points, index);
  }
  return index;
}

/** A box around each run of `size` boxes. @param {Float64Array} boxes @param {number} size */
function merged(boxes, size) {
  const around = new Float64Array(4 * Math.max(1, Math.ceil(boxes.length / 4 / size)));
  for (let at = 0; at < around.length; at++) around[at] = at & 2 ? -Infinity : Infinity;
  for (let at = 0; at < boxes.length; at++) {
    const to = 4 * Math.floor((at >> 2) / size) + (at & 3);
    around[to] = at & 2 ? Math.max(around[to], boxes[at]) : Math.min(around[to], boxes[at]);
  }
  return around;
}

/** @param {Float64Array} boxes @param {Box} whole */
function inZOrder(boxes, [left, top, right, bottom]) {
  const count = boxes.length / 4;
  const steps = (2 ** ORDER_BITS - 1) / (Math.max(right - left, bottom - top) || 1);
  // A row rides in the low part of its key, as plain numbers sort much faster than pairs.
  const keys = new Float64Array(count);
  for (let row = 0; row < count; row++) {
    const x = (boxes[4 * row] - left) * steps;
    const y = (boxes[4 * row + 1] - top) * steps;
    let order = 0;
    for (let bit = 0; bit < ORDER_BITS; bit++) {
      order |= ((x & (1 << bit)) << bit) | ((y & (1 << bit)) << (bit + 1));
    }
    keys[row] = order * count + row;
  }
  return new Uint32Array(keys.sort().map((key) => key % count));
}
