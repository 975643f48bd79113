/** Markers are elements over the canvas, so that keys and screen readers can reach them. */

/** @import { Point } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";

/** With more of our stores than this in sight, they are drawn small and go unnamed. */
export const CROWD = 40;

/** The style that puts an element at a pixel of the map. @param {number[]} pixel */
export const styleAt = ([x, y]) => ({ translate: `${x.toFixed(1)}px ${y.toFixed(1)}px` });

/** @param {{kind: string, point: Point, title: string, children?: Children}} props */
export function Pin({ kind, point, ...rest }) {
  const { pixelOf, inSight } = useApp().map.camera.projection.value;
  if (!inSight(point, 20)) return null;
  return html`<span class="badge ${kind}" role="img" style=${styleAt(pixelOf(point))}
    ...${rest} />`;
}
