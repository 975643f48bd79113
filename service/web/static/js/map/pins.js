/** A list of markers of any length. When too many are in sight to be elements, they are painted. */

/** @import { Point } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Look } from "./brushes.js" */
/** @import { Paint } from "./tiles.js" */
import { MARKERS } from "/static/maps/layers.js";
import { useApp } from "../context.js";
import { html, useLayoutEffect, useMemo } from "../preact.js";
import { indexOf } from "./box-index.js";
import { stamp } from "./brushes.js";
import { nearest } from "./geometry.js";
import { CROWD, Pin } from "./pin.js";
import { TiledCanvas } from "./tiles.js";

export const MOST_PINS = 150;
/** With more in sight than this, the dots are smaller still. */
const THRONG = 1200;
const DOT = { usual: 7, least: 3, reach: 4 };

/**
 * @template P
 * @typedef {object} Marked
 * @property {P[]} points the same list from one drawing to the next, as it is indexed
 * @property {(point: P, crowded: boolean) => string} kindOf its badge's classes
 * @property {(point: P) => string} titleOf
 * @property {(point: P) => void} [onPick]
 */

/** @template {Point} P @param {Marked<P>} marked */
export function Pins(marked) {
  const { points, kindOf, titleOf, onPick } = marked;
  const { inWorld } = useApp().map.camera.projection.value;
  const rows = indexOf(points).within(inWorld(), THRONG);
  if (rows.length > MOST_PINS) {
    return html`<${Dots} marked=${marked} size=${rows.length > THRONG ? DOT.least : DOT.usual} />`;
  }
  return Array.from(rows, (row) => {
    const point = points[row];
    return html`<${Pin} key=${row} kind=${kindOf(point, rows.length > CROWD)} point=${point}
      title=${titleOf(point)} onClick=${onPick && (() => onPick(point))} />`;
  });
}

/** @template {Point} P @param {{marked: Marked<P>, size: number}} props */
function Dots({ marked, size }) {
  const { map, dark } = useApp();
  useLayoutEffect(() => {
    map.dotted.add(marked);
    return () => map.dotted.delete(marked);
  }, [marked]);
  /** @type {Paint} */
  const paint = useMemo(() => {
    /** @type {Map<string, Look>} */
    const looks = new Map();
    return (tile) =>
      stamp(tile, marked.points, (point) => {
        const kind = marked.kindOf(point, true);
        const look = looks.get(kind) ?? lookOf(kind, size, dark.peek());
        looks.set(kind, look);
        return look;
      });
  }, [marked, size, dark.value]);
  return html`<${TiledCanvas} class="dots" paint=${paint} />`;
}

/**
 * A dot in the colours that the style sheets give a badge.
 * @param {string} kind @param {number} size @param {boolean} dark @returns {Look}
 */
function lookOf(kind, size, dark) {
  const badge = Object.assign(document.createElement("span"), { className: `badge ${kind}` });
  document.getElementById("markers")?.append(badge);
  const { backgroundColor, backgroundImage, borderTopColor: stroke } = getComputedStyle(badge);
  badge.remove();
  const fill = backgroundImage === "none" ? backgroundColor : "#fff";
  // The least have no room for a rim, which on a dark page is all that shows of a dark badge.
  const rim = size === DOT.least && !dark ? fill : stroke;
  return { path: MARKERS.store.path, fill, stroke: rim, line: 3.5, size };
}

/** The painted marker under a pixel. @param {App["map"]} map @param {number[]} pixel */
export function dotAt({ dotted, camera }, pixel) {
  for (const { points, titleOf, onPick } of dotted) {
    const point = nearest(points, camera.projection.value, pixel, DOT.reach);
    if (point) return { title: titleOf(point), pick: onPick && (() => onPick(point)) };
  }
  return null;
}
