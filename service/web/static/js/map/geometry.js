/** Which zone or marker is where. */

/** @import { Area, Geometry, Market, Point } from "../api/types.js" */
/** @import { Projection } from "./camera.js" */
import { indexOf } from "./box-index.js";
import { boxAround, pointOf } from "./mercator.js";
import { ringsOf, shapesOf } from "./shapes.js";

export { ringsOf };

/** @typedef {[west: number, south: number, east: number, north: number]} Bounds */

/** @param {Geometry} geometry @returns {Bounds} */
export const boundsOfShape = (geometry) => boxAround(ringsOf(geometry).flat());

/** @param {Area} zone @returns {Point} */
export function middleOf(zone) {
  const [west, south, east, north] = boundsOfShape(zone.geometry);
  return { lon: (west + east) / 2, lat: (south + north) / 2 };
}

/** @param {Market} market @returns {Bounds} */
export function boundsOf({ features }) {
  const [left, top, right, bottom] = shapesOf(features).index.whole;
  const [low, high] = [pointOf(left, bottom), pointOf(right, top)];
  return [low.lon, low.lat, high.lon, high.lat];
}

/**
 * The index of the zone at a pixel, or -1.
 * @param {Market} market @param {Projection} projection
 * @param {number} x @param {number} y
 */
export function zoneAt({ features }, { inWorld }, x, y) {
  const [left, top] = inWorld([x, y, x, y]);
  return shapesOf(features).at(left, top);
}

/**
 * The point that is nearest to a pixel, if one is within `reach` pixels of it.
 * @template {Point} P
 * @param {P[]} points @param {Projection} projection
 * @param {number[]} pixel @param {number} reach
 */
export function nearest(points, { inWorld, pixelOf }, [x, y], reach) {
  /** @type {P | undefined} */
  let found;
  let least = reach;
  for (const row of indexOf(points).within(inWorld([x - reach, y - reach, x + reach, y + reach]))) {
    const [atX, atY] = pixelOf(points[row]);
    const apart = Math.hypot(atX - x, atY - y);
    if (apart <= least) [found, least] = [points[row], apart];
  }
  return found;
}
