/**
 * What lies over the map: the legend, the zoom buttons, the credits and the selected area's card.
 */

/** @import { Market } from "../api/types.js" */
/** @import { Scene } from "./panel.js" */
import { BASEMAP_CREDIT } from "/static/maps/basemap.js";
import { cssSwatch } from "/static/maps/scales.js";
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { StreetsQuestion } from "../shell/consent.js";
import { Button, IconButton } from "../ui/controls.js";
import { joined, titled } from "../ui/format.js";
import { useRoomForCard } from "./card.js";

/** On a phone an open legend would hide half the map. */
const NARROW = matchMedia("(width < 680px)");

/** @param {{scene: Scene}} props */
export function Overlay({ scene }) {
  const { placing, map } = useApp();
  const { zoomBy, fit } = map.camera;
  useRoomForCard(scene);
  function cancel() {
    placing.value = null;
  }
  const prompt =
    placing.value &&
    html`<p class="prompt sheet raised inline">
      Click the map to place the ${titled(placing.value).toLowerCase()} store
      <${Button} class="small" onClick=${cancel}>Cancel<//>
    </p>`;
  return html`
    ${prompt}${scene.card}
    <div class="zoom sheet">
      <${IconButton} icon="plus" label="Zoom in" onClick=${() => zoomBy(0.5)} data-repeats />
      <${IconButton} icon="minus" label="Zoom out" onClick=${() => zoomBy(-0.5)} data-repeats />
      <${IconButton} icon="fit" label="Show the whole market" onClick=${fit} />
    </div>
    <${Legend} scene=${scene} />
    ${!placing.value && !scene.card && html`<${StreetsQuestion} />`}
    <p class="credit">${credits(scene.market, map.streets.value ? BASEMAP_CREDIT : "")}</p>`;
}

/**
 * A licence such as OpenStreetMap's asks for its credit on the map itself.
 * @param {Market} market @param {string} basemap the street map's credit
 */
function credits({ sources }, basemap) {
  const owners = new Set(sources.flatMap(({ message }) => message.match(/©[^.(]*[^.( ]/g) ?? []));
  return joined([...[...owners].filter((owner) => !basemap.includes(owner)), basemap]);
}

/** @param {{scene: Scene}} props */
function Legend({ scene: { colours, legend, keys } }) {
  if (!colours || !legend) return null;
  const rows = colours.scale.legend.map(
    ({ colors, label }) => html`<li class="inline">
      <span class="swatch" style=${{ background: cssSwatch(colors) }} />
      <span class="name" title=${label}>${label}</span>
    </li>`,
  );
  const kinds = keys
    .filter(([, , shown]) => shown)
    .map(([kind, label]) => html`<li class="inline"><span class="badge ${kind}" />${label}</li>`);
  return html`<details class="legend sheet" id="legend" open=${!NARROW.matches}>
    <summary class="spread">${legend.title}</summary>
    <p class="hint">${legend.unit}</p>
    <ul class="classes">${rows}</ul>
    ${kinds.length > 0 && html`<ul class="kinds">${kinds}</ul>`}
  </details>`;
}
