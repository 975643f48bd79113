/** What the map and the markers on it share in reading the pointer and the keys. */

/** Pixels that a pointer may wander and still be clicking. */
export const CLICK_TOLERANCE = 4;

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
