/** Web Mercator, in which the world is a square from 0 to 1, with y growing southward. */

/** @import { Point } from "../api/types.js" */

/** @typedef {[left: number, top: number, right: number, bottom: number]} Box */

const RADIANS = Math.PI / 180;

/** @param {number} lon */
export const xOf = (lon) => lon / 360 + 0.5;

/** @param {number} lat */
export function yOf(lat) {
  const sine = Math.sin(Math.max(-89, Math.min(89, lat)) * RADIANS);
  return 0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI);
}

/** @param {number} x @param {number} y @returns {Point} */
export const pointOf = (x, y) => ({
  lon: (x - 0.5) * 360,
  lat: Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) / RADIANS,
});

/** The world's width in pixels, as deck.gl has it in an exported map. @param {number} zoom */
export const scaleAt = (zoom) => 512 * 2 ** zoom;

/** @param {number[][]} corners @returns {Box} */
export function boxAround(corners) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of corners) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  return [left, top, right, bottom];
}

/** @param {Box} box @param {number} margin @returns {Box} */
export const grown = ([left, top, right, bottom], margin) => [
  left - margin,
  top - margin,
  right + margin,
  bottom + margin,
];

/** @param {Box} box @param {number[]} pixel */
export const holds = ([left, top, right, bottom], [x, y]) =>
  x >= left && x <= right && y >= top && y <= bottom;
