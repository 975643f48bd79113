/** What can be painted on a tile: filled shapes, their lines, and many copies of a marker. */

/** @import { Point } from "../api/types.js" */
/** @import { Shapes } from "./shapes.js" */
/** @import { Tile } from "./tiles.js" */
import { indexOf } from "./box-index.js";
import { fillShapes } from "./raster.js";
import { TILE } from "./tiles.js";

/** Vertices that are closer together than this many pixels add nothing to a line. */
const FINEST = 0.6;

/** Room for one tile's samples, by their number across. @type {Map<number, [ImageData, OffscreenCanvas]>} */
const scratch = new Map();

/** @param {Tile} tile @param {Shapes} shapes @param {Uint32Array} colours as an image's bytes */
export function fill({ pen, left, top, scale, ratio }, shapes, colours) {
  // Four samples a pixel smooth the edges, which a dense screen does not need.
  const across = ratio < 2 ? 2 : 1;
  const size = TILE * across;
  const [image, canvas] = scratch.get(size) ?? [
    new ImageData(size, size),
    new OffscreenCanvas(size, size),
  ];
  scratch.set(size, [image, canvas]);
  const square = { left: left * across, top: top * across, scale: scale * across, size };
  fillShapes(new Uint32Array(image.data.buffer).fill(0), shapes, colours, square);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  pen.drawImage(canvas, 0, 0, TILE, TILE);
}

/** @param {Tile} tile @param {Shapes} shapes @param {string} colour @param {number} width */
export function stroke({ pen, left, top, scale, ratio, box }, shapes, colour, width) {
  const { firstRing, firstPoint, xy } = shapes;
  const [low, high] = [-width * ratio, TILE + width * ratio];
  pen.beginPath();
  for (const row of shapes.index.within(box(width))) {
    for (let ring = firstRing[row]; ring < firstRing[row + 1]; ring++) {
      const [first, last] = [2 * firstPoint[ring], 2 * firstPoint[ring + 1] - 2];
      let [fromX, fromY, down] = [xy[first] * scale - left, xy[first + 1] * scale - top, false];
      for (let at = first + 2; at <= last; at += 2) {
        const x = xy[at] * scale - left;
        const y = xy[at + 1] * scale - top;
        if (at < last && Math.abs(x - fromX) + Math.abs(y - fromY) < FINEST) continue;
        const across = Math.max(x, fromX) > low && Math.min(x, fromX) < high;
        const seen = across && Math.max(y, fromY) > low && Math.min(y, fromY) < high;
        if (seen && !down) pen.moveTo(fromX, fromY);
        if (seen) pen.lineTo(x, y);
        fromX = x;
        fromY = y;
        down = seen;
      }
    }
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: width * ratio, lineJoin: "round" });
  pen.stroke();
}

/**
 * A marker's look: an SVG `path` in a box of 24, which is drawn `size` pixels wide.
 * @typedef {{path: string, fill: string, stroke: string, line: number, size: number}} Look
 */

/** A cache of each look's image, by the pixels across it. @type {WeakMap<Look, OffscreenCanvas>} */
const images = new WeakMap();

/**
 * @template {Point} P
 * @param {Tile} tile @param {P[]} points @param {(point: P) => Look} lookOf of under 24 pixels
 */
export function stamp({ pen, left, top, scale, ratio, box }, points, lookOf) {
  const index = indexOf(points);
  for (const row of index.within(box(12))) {
    const image = imageOf(lookOf(points[row]), ratio);
    const x = index.boxes[4 * row] * scale - image.width / 2;
    const y = index.boxes[4 * row + 1] * scale - image.width / 2;
    pen.drawImage(image, Math.round(x) - left, Math.round(y) - top);
  }
}

/** @param {Look} look @param {number} ratio */
function imageOf(look, ratio) {
  const [known, size] = [images.get(look), Math.round(look.size * ratio)];
  if (known?.width === size) return known;
  const image = new OffscreenCanvas(size, size);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext("2d"));
  Object.assign(pen, { fillStyle: look.fill, strokeStyle: look.stroke, lineWidth: look.line });
  pen.lineJoin = "round";
  pen.scale(size / 24, size / 24);
  pen.fill(new Path2D(look.path));
  pen.stroke(new Path2D(look.path));
  images.set(look, image);
  return image;
}
