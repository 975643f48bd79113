/**
 * Which zone is where. deck.gl could say, but it draws the whole map again to find out, which takes
 * seconds on a machine with no graphics card.
 */

/** @import { Ground, Point, ZoneFeature } from "../api/types.js" */

/** @typedef {[west: number, south: number, east: number, north: number]} Bounds */

/** @type {WeakMap<Ground, Bounds[]>} */
const boxes = new WeakMap();

/**
 * A zone's outlines and holes; for a point, one ring of one corner.
 * @param {Pick<ZoneFeature, "geometry">} zone @returns {number[][][]}
 */
export function ringsOf({ geometry: { type, coordinates } }) {
  if (type === "Point") return [[coordinates]];
  return type === "Polygon" ? coordinates : (coordinates?.flat() ?? []);
}

/** @param {Pick<ZoneFeature, "geometry">} zone */
export const isDot = (zone) => zone.geometry.type === "Point";

/** In pixels, for a market whose zones are points. @param {Ground} ground */
export const dotRadius = ({ zones }) => Math.min(18, Math.max(2.5, 200 / Math.sqrt(zones)));

/** @param {number[][]} corners @returns {Bounds} */
export function around(corners) {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lon, lat] of corners) {
    [west, east] = [Math.min(west, lon), Math.max(east, lon)];
    [south, north] = [Math.min(south, lat), Math.max(north, lat)];
  }
  return [west, south, east, north];
}

/** @param {ZoneFeature} zone @returns {Point} */
export function middleOf(zone) {
  const [west, south, east, north] = around(ringsOf(zone).flat());
  return { lon: (west + east) / 2, lat: (south + north) / 2 };
}

/** Each zone's bounds. @param {Ground} ground */
function boxesOf(ground) {
  const found = boxes.get(ground) ?? ground.features.map((zone) => around(ringsOf(zone).flat()));
  boxes.set(ground, found);
  return found;
}

/** @param {Ground} ground */
export function boundsOf(ground) {
  return around(boxesOf(ground).flatMap((box) => [box.slice(0, 2), box.slice(2)]));
}

/** The indices of the zones that may lie between two corners. @param {Ground} ground @param {Point} one @param {Point} other */
export function zonesWithin(ground, one, other) {
  const [west, south, east, north] = around([one, other].map(({ lon, lat }) => [lon, lat]));
  /** @type {number[]} */
  const found = [];
  boxesOf(ground).forEach((box, index) => {
    if (box[0] <= east && box[2] >= west && box[1] <= north && box[3] >= south) found.push(index);
  });
  return found;
}

/**
 * The index of the zone at a pixel, or -1.
 * @param {Ground} ground @param {ReturnType<typeof import("./camera.js").projection>} projection
 * @param {number} x @param {number} y
 */
export function zoneAt(ground, { pixelOf, pointAt }, x, y) {
  const [point, reach] = [pointAt(x, y), Math.max(dotRadius(ground), 8)];
  let [nearest, least] = [-1, reach];
  for (const index of zonesWithin(
    ground,
    pointAt(x - reach, y - reach),
    pointAt(x + reach, y + reach),
  )) {
    const zone = ground.features[index];
    if (isDot(zone)) {
      const [lon, lat] = zone.geometry.coordinates;
      const [dotX, dotY] = pixelOf({ lon, lat });
      const apart = Math.hypot(dotX - x, dotY - y);
      if (apart <= least) [nearest, least] = [index, apart];
    } else if (holds(zone, point)) return index;
  }
  return nearest;
}

/** Whether a ray from the point crosses the rings an odd number of times. @param {ZoneFeature} zone @param {Point} point */
function holds(zone, { lon, lat }) {
  let inside = false;
  for (const ring of ringsOf(zone)) {
    for (let at = 1; at < ring.length; at += 1) {
      const [[x0, y0], [x1, y1]] = [ring[at - 1], ring[at]];
      const spans = y0 > lat !== y1 > lat;
      if (spans && lon < x0 + ((lat - y0) / (y1 - y0)) * (x1 - x0)) inside = !inside;
    }
  }
  return inside;
}
