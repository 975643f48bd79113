/**
 * Which zone is where. deck.gl could say, but it draws the whole map again to find out, which takes
 * seconds on a machine with no graphics card.
 */

/** @import { Area, Geometry, Market, Point } from "../api/types.js" */
/** @import { Projection } from "./camera.js" */

/** @typedef {[west: number, south: number, east: number, north: number]} Bounds */

/** A cache of each zone's bounds. @type {WeakMap<Market, Bounds[]>} */
const boxes = new WeakMap();

/**
 * A shape's outlines and holes.
 * @param {Geometry} geometry @returns {number[][][]}
 */
export function ringsOf({ type, coordinates }) {
  return /** @type {number[][][]} */ (
    type === "Polygon" ? coordinates : (coordinates?.flat() ?? [])
  );
}

/** @param {number[][]} corners @returns {Bounds} */
function boundsAround(corners) {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lon, lat] of corners) {
    [west, east] = [Math.min(west, lon), Math.max(east, lon)];
    [south, north] = [Math.min(south, lat), Math.max(north, lat)];
  }
  return [west, south, east, north];
}

/** @param {Geometry} geometry */
export const boundsOfShape = (geometry) => boundsAround(ringsOf(geometry).flat());

/** @param {Area} zone @returns {Point} */
export function middleOf(zone) {
  const [west, south, east, north] = boundsOfShape(zone.geometry);
  return { lon: (west + east) / 2, lat: (south + north) / 2 };
}

/** @param {Market} market */
function boxesOf(market) {
  const found = boxes.get(market) ?? market.features.map((zone) => boundsOfShape(zone.geometry));
  boxes.set(market, found);
  return found;
}

/** @param {Market} market */
export function boundsOf(market) {
  return boundsAround(boxesOf(market).flatMap((box) => [box.slice(0, 2), box.slice(2)]));
}

/**
 * The indices of the zones that may lie between two corners.
 * @param {Market} market @param {Point} one @param {Point} other
 */
export function zonesWithin(market, one, other) {
  const [west, south, east, north] = boundsAround([one, other].map(({ lon, lat }) => [lon, lat]));
  /** @type {number[]} */
  const found = [];
  boxesOf(market).forEach((box, index) => {
    if (box[0] <= east && box[2] >= west && box[1] <= north && box[3] >= south) found.push(index);
  });
  return found;
}

/**
 * The index of the zone at a pixel, or -1.
 * @param {Market} market @param {Projection} projection
 * @param {number} x @param {number} y
 */
export function zoneAt(market, { pointAt }, x, y) {
  const point = pointAt(x, y);
  return zonesWithin(market, point, point).find((at) => contains(market.features[at], point)) ?? -1;
}

/**
 * Whether a ray from the point crosses the rings an odd number of times.
 * @param {Area} zone @param {Point} point
 */
function contains(zone, { lon, lat }) {
  let inside = false;
  for (const ring of ringsOf(zone.geometry)) {
    for (let at = 1; at < ring.length; at += 1) {
      const [[x0, y0], [x1, y1]] = [ring[at - 1], ring[at]];
      const spans = y0 > lat !== y1 > lat;
      if (spans && lon < x0 + ((lat - y0) / (y1 - y0)) * (x1 - x0)) inside = !inside;
    }
  }
  return inside;
}
