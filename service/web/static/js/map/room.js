/** The parts of the map that the bar, the legend and a card leave clear. */

/** @import { Box } from "./mercator.js" */
import { boxAround, grown, holds } from "./mercator.js";

/** Pixels between a marker's middle and anything that lies over the map. */
const GAP = 18;

/** The boxes of the map's own elements, in its pixels. @param {string} selector @returns {Box[]} */
function boxesOf(selector) {
  const map = document.getElementById("map");
  if (!map) return [];
  const { x, y } = map.getBoundingClientRect();
  return [...map.querySelectorAll(selector)].map((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [left - x, top - y, right - x, bottom - y];
  });
}

/** @param {number[]} pixel */
export const isCovered = (pixel) =>
  boxesOf("#explore, #overlay > .sheet").some((box) => holds(grown(box, GAP / 2), pixel));

/**
 * The least move of the camera that clears these pixels of the card, or null if none is under it.
 * @param {number[][]} pixels
 * @returns {[from: number[], to: number[], steps: number] | null}
 */
export function wayRoundCard(pixels) {
  const [[card], [[, , , height]]] = [boxesOf(".card"), boxesOf("#surface")];
  // A card grows as its figures come, so its whole column counts.
  if (!card || !pixels.some(([x]) => x > card[0] - GAP)) return null;
  const [[bar], [zoom], [legend]] = ["#explore", ".zoom", "#legend"].map(boxesOf);
  /** Beside the legend and the zoom buttons, or between them. @type {Box[]} */
  const rooms = [
    [Math.max(zoom[2], legend?.[2] ?? 0), bar?.[3] ?? 0, card[0], height],
    [0, zoom[3], card[0], legend?.[1] ?? height],
  ];
  const [left, top, right, bottom] = boxAround(pixels);
  const [{ room, factor }] = rooms
    .map((outer) => {
      const room = grown(outer, -GAP);
      const fits = [
        (room[2] - room[0]) / (right - left + 1),
        (room[3] - room[1]) / (bottom - top + 1),
      ];
      return { room, factor: Math.min(1, ...fits) };
    })
    .sort((one, other) => other.factor - one.factor);
  if (factor <= 0) return null;
  const [from, half] = [
    [(left + right) / 2, (top + bottom) / 2],
    [(factor * (right - left)) / 2, (factor * (bottom - top)) / 2],
  ];
  const to = from.map((at, axis) =>
    Math.min(room[axis + 2] - half[axis], Math.max(room[axis] + half[axis], at)),
  );
  return [from, to, Math.log2(factor)];
}
