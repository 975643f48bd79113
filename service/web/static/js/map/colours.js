/** A layer's colours in the page's theme. */

/** @import { Color, Scale } from "/static/maps/scales.js" */
import { NO_VALUE } from "/static/maps/scales.js";

/** @type {Color} */
const NO_VALUE_IN_DARK = [36, 42, 54];
const SOFTENING = 0.18;

/**
 * More is darker on a light page and brighter on a dark one.
 * @param {{colors: string[], kind?: string}} layer @param {boolean} dark
 */
export function rampOf({ colors, kind }, dark) {
  const ordered = dark && kind !== "store" ? colors.toReversed() : colors;
  return ordered.map((hex) => softened(hex, dark ? NO_VALUE_IN_DARK : NO_VALUE));
}

/**
 * Moved toward an empty zone's colour, so that markers and names stand out.
 * @param {string} hex @param {Color} empty
 */
function softened(hex, empty) {
  const channels = empty.map((target, at) => {
    const own = Number.parseInt(hex.slice(1 + 2 * at, 3 + 2 * at), 16);
    return Math.round(own + (target - own) * SOFTENING);
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * The scale with the theme's colour for areas that have no value.
 * @param {Scale} scale @param {boolean} dark @returns {Scale}
 */
export function inTheme(scale, dark) {
  if (!dark) return scale;
  const themed = (/** @type {Color} */ color) => (color === NO_VALUE ? NO_VALUE_IN_DARK : color);
  return {
    ...scale,
    color: (value) => themed(scale.color(value)),
    legend: scale.legend.map((entry) => ({ ...entry, colors: entry.colors.map(themed) })),
  };
}
