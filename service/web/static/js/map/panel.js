/** The map: a canvas, with outlines, names and markers laid over it. */

/** @import { Scale } from "/static/maps/scales.js" */
/** @import { Geometry, Market, Point } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
import { useApp } from "../context.js";
import { html, useSignal } from "../preact.js";
import { cellScene } from "../screening/scene.js";
import { classes } from "../ui/format.js";
import { Progress } from "../ui/progress.js";
import { zoneScene } from "../zones/scene.js";
import { MapBar } from "./bar.js";
import { Labels } from "./labels.js";
import { Highlights, Outlines } from "./outlines.js";
import { Overlay } from "./overlay.js";
import { Surface } from "./surface.js";
import { Tooltip } from "./tooltip.js";

/**
 * What a view puts on the map: zones and stores for planning, or cells for screening.
 * @typedef {Point & {name?: string | null}} Named
 * @typedef {object} Scene
 * @property {Market} market whose `features` are the areas to draw
 * @property {{values: number[], scale: Scale} | null} colours null until the values have come
 * @property {{title: string, unit: string} | null} legend
 * @property {[kind: string, label: string, shown: unknown][]} keys of the markers, for the legend
 * @property {string | null} selected the id of the area that has a card
 * @property {(id: string | null) => void} onPick called for a click on an area, or on none
 * @property {(x: number, y: number) => void} [onPoint] takes the click instead, by its pixel
 * @property {(index: number) => string[]} describe an area's tooltip
 * @property {[kind: string, geometry: Geometry][]} outlined
 * @property {Point[]} occupied by markers, which names must keep clear of
 * @property {Named[]} minor named only close up
 * @property {Children} markers
 * @property {Children} card
 */

export function MapPanel() {
  const app = useApp();
  const usual = app.isScreening.value ? cellScene(app) : zoneScene(app);
  const scene = usual && (app.tab.value.scene?.(usual, app) ?? usual);
  /** Where the mouse is, while it is over the map. */
  const pointer = useSignal(/** @type {[number, number] | null} */ (null));
  return html`<section id="map" aria-label="Map" class=${classes(app.placing.value && "placing")}>
    ${app.market.value && html`<${MapBar} />`}
    <${Surface} scene=${scene} pointer=${pointer} />
    <p id="map-keys">Arrow keys pan, + and − zoom, Enter picks the middle</p>
    <div id="rings" aria-hidden="true">
      ${scene && html`<${Outlines} shapes=${scene.outlined} />`}
    </div>
    <div id="outlines" aria-hidden="true">
      ${scene && html`<${Highlights} scene=${scene} pointer=${pointer} />`}
    </div>
    <div id="labels" aria-hidden="true">${scene && html`<${Labels} scene=${scene} />`}</div>
    <div id="markers">${scene?.markers}</div>
    <div id="overlay">
      ${scene ? html`<${Overlay} scene=${scene} />` : html`<${Opening} />`}
    </div>
    <div id="tooltip" aria-hidden="true">
      ${scene && html`<${Tooltip} scene=${scene} pointer=${pointer} />`}
    </div>
  </section>`;
}

/** The market is being read, or else its cells are. */
function Opening() {
  const { market, screening } = useApp();
  const work = market.value ? screening.cells : market;
  if (!work.busy && work.error?.kind !== "cancelled") return null;
  return html`<div class="opening sheet"><${Progress} of=${work}>Opening the market…<//></div>`;
}
