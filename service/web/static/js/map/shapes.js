/** Many outlines in a few typed arrays, in Mercator's units, with an index of where they are. */

/** @import { Area, Geometry } from "../api/types.js" */
import { BoxIndex } from "./box-index.js";
import { pointOf, xOf, yOf } from "./mercator.js";

const STEPS_A_DEGREE = 1e6;

export class Shapes {
  /**
   * @param {ArrayLike<number>} firstRing of each shape, and then how many rings there are
   * @param {ArrayLike<number>} firstPoint of each ring, likewise
   * @param {Float64Array} xy
   */
  constructor(firstRing, firstPoint, xy) {
    this.firstRing = firstRing;
    this.firstPoint = firstPoint;
    this.xy = xy;
    const boxes = new Float64Array(4 * (firstRing.length - 1));
    for (let row = 0; row < firstRing.length - 1; row++) {
      let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
      for (let at = firstPoint[firstRing[row]]; at < firstPoint[firstRing[row + 1]]; at++) {
        left = Math.min(left, xy[2 * at]);
        right = Math.max(right, xy[2 * at]);
        top = Math.min(top, xy[2 * at + 1]);
        bottom = Math.max(bottom, xy[2 * at + 1]);
      }
      boxes[4 * row] = left;
      boxes[4 * row + 1] = top;
      boxes[4 * row + 2] = right;
      boxes[4 * row + 3] = bottom;
    }
    this.index = new BoxIndex(boxes);
  }

  /**
   * The shape at a point, or -1. Where they overlap it is the last, which is drawn on top.
   * @param {number} x @param {number} y
   */
  at(x, y) {
    return this.index.within([x, y, x, y]).findLast((row) => this.#contains(row, x, y)) ?? -1;
  }

  /**
   * Whether a ray from the point crosses the shape's rings an odd number of times.
   * @param {number} row @param {number} x @param {number} y
   */
  #contains(row, x, y) {
    const { firstRing, firstPoint, xy } = this;
    let inside = false;
    for (let ring = firstRing[row]; ring < firstRing[row + 1]; ring++) {
      for (let at = 2 * firstPoint[ring]; at < 2 * firstPoint[ring + 1] - 2; at += 2) {
        const [x0, y0, x1, y1] = [xy[at], xy[at + 1], xy[at + 2], xy[at + 3]];
        if (y0 > y !== y1 > y && x < x0 + ((y - y0) / (y1 - y0)) * (x1 - x0)) inside = !inside;
      }
    }
    return inside;
  }

  /** A shape's outlines and holes, in degrees. @param {number} row */
  rings(row) {
    const { firstRing, firstPoint, xy } = this;
    return range(firstRing[row], firstRing[row + 1]).map((ring) =>
      range(firstPoint[ring], firstPoint[ring + 1]).map((at) => {
        const { lon, lat } = pointOf(xy[2 * at], xy[2 * at + 1]);
        return [lon, lat];
      }),
    );
  }
}

/** @param {number} from @param {number} to */
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

/** It reads as a GeoJSON feature, but its geometry is made only when asked for. */
class PackedArea {
  #shapes;
  #row;

  /** @param {Shapes} shapes @param {number} row @param {Area["properties"]} properties */
  constructor(shapes, row, properties) {
    this.#shapes = shapes;
    this.#row = row;
    this.properties = properties;
  }

  get type() {
    return /** @type {const} */ ("Feature");
  }

  /** All its rings are one polygon's, to be filled by the even-odd rule. */
  get geometry() {
    return { type: "Polygon", coordinates: this.#shapes.rings(this.#row) };
  }
}

/** @type {WeakMap<object, Shapes>} */
const known = new WeakMap();

/**
 * The areas of a reply from `/api/outlines`, whose layout is in docs/api.md.
 * @param {ArrayBuffer} reply @returns {Area[]}
 */
export function unpack(reply) {
  const start = 4 + new DataView(reply).getUint32(0, true);
  const head = JSON.parse(new TextDecoder().decode(reply.slice(4, start)));
  const numbers = new Int32Array(reply, start);
  const firstRing = numbers.slice(0, head.geoid.length + 1);
  const firstPoint = numbers.slice(
    firstRing.length,
    firstRing.length + (firstRing.at(-1) ?? 0) + 1,
  );
  const steps = numbers.subarray(firstRing.length + firstPoint.length);
  const xy = new Float64Array(steps.length);
  for (let at = 0, lon = 0, lat = 0; at < steps.length; at += 2) {
    lon += steps[at];
    lat += steps[at + 1];
    xy[at] = xOf(lon / STEPS_A_DEGREE);
    xy[at + 1] = yOf(lat / STEPS_A_DEGREE);
  }
  const shapes = new Shapes(firstRing, firstPoint, xy);
  /** @type {Area[]} */
  const areas = head.geoid.map(
    (/** @type {string} */ geoid, /** @type {number} */ row) =>
      new PackedArea(shapes, row, {
        geoid,
        place: head.place.names[head.place.of[row]],
        county: head.county.names[head.county.of[row]],
        land_km2: head.land_km2?.[row] ?? null,
        in_area: true,
      }),
  );
  for (const row of head.buffer) areas[row].properties.in_area = false;
  known.set(areas, shapes);
  return areas;
}

/**
 * The shapes of unpacked areas, or of any GeoJSON features. They are made once for each list.
 * @param {{geometry: Geometry}[]} features
 */
export function shapesOf(features) {
  let shapes = known.get(features);
  if (!shapes) {
    const [firstRing, firstPoint, xy] = [[0], [0], /** @type {number[]} */ ([])];
    for (const { geometry } of features) {
      for (const ring of ringsOf(geometry)) {
        for (const point of ring) xy.push(xOf(point[0]), yOf(point[1]));
        firstPoint.push(xy.length / 2);
      }
      firstRing.push(firstPoint.length - 1);
    }
    shapes = new Shapes(firstRing, firstPoint, new Float64Array(xy));
    known.set(features, shapes);
  }
  return shapes;
}

/**
 * A shape's outlines and holes, or its lines.
 * @param {Geometry} geometry @returns {number[][][]}
 */
export function ringsOf({ type, coordinates }) {
  const flat = type === "Polygon" || type === "MultiLineString";
  return /** @type {number[][][]} */ (flat ? coordinates : (coordinates?.flat() ?? []));
}
