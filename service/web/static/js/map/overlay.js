/** What lies over the map: the legend, the zoom buttons, the credits and the zone's card. */

/** @import { Market } from "../api/types.js" */
import { BASEMAP_CREDIT } from "/static/maps/basemap.js";
import { cssColor } from "/static/maps/scales.js";
import { zoneCard } from "../panels/zone-card.js";
import { currentPlan, layers } from "../state/data.js";
import { set, state } from "../state/store.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { segmentName, titled } from "../ui/format.js";
import { fit, zoomBy } from "./camera.js";
import { colouring } from "./colours.js";
import { streets } from "./streets.js";

const MOST_CLASSES = 9;

/** @param {Market} market */
export function overlay(market) {
  return [
    state.placing &&
      h(
        "p.prompt",
        { key: "prompt" },
        `Click the map to place the ${titled(state.placing).toLowerCase()} store`,
        button("Cancel", () => set({ placing: null }), { class: "small" }),
      ),
    zoneCard(market),
    h(
      "div.zoom",
      { key: "zoom" },
      iconButton("plus", "Zoom in", () => zoomBy(0.5)),
      iconButton("minus", "Zoom out", () => zoomBy(-0.5)),
      iconButton("fit", "Show the whole market", fit),
    ),
    legend(market),
    h("p.credit", { key: "credit" }, credits(market)),
  ];
}

/** A licence such as OpenStreetMap's asks for its credit on the map itself. @param {Market} market */
function credits({ sources }) {
  const owners = new Set(sources.flatMap(({ message }) => message.match(/©[^.(]*[^.( ]/g) ?? []));
  const basemap = streets() ? BASEMAP_CREDIT : "";
  const others = [...owners].filter((owner) => !basemap.includes(owner));
  return [...others, basemap].filter(Boolean).join(" · ");
}

/** @param {Market} market */
function legend(market) {
  const colours = colouring();
  if (!colours) return null;
  const { layer, scale } = colours;
  const segment = layer.id === "specialty" && layers.value?.segment;
  const rows = scale.legend.map(({ color, label }) => {
    const swatch = h("span.swatch", { style: { background: cssColor(color) } });
    return h("li", {}, swatch, h("span.name", {}, label));
  });
  const named = scale.legend.filter(({ label }) => label !== layer.none).length;
  const more = named - MOST_CLASSES;
  if (more > 0) rows.splice(MOST_CLASSES, more, h("li.hint", {}, `and ${more} more`));
  return h(
    "details.legend",
    { id: "legend", open: true },
    h("summary", {}, segment ? segmentName(market, segment) : layer.label),
    h("p.hint", {}, layer.unit),
    h("ul.classes", {}, rows),
    h("ul.kinds", {}, markerKeys(market)),
  );
}

/** @param {Market} market */
function markerKeys(market) {
  const { add, remove, competitors } = state.view;
  /** @type {[string, string, unknown][]} */
  const kinds = [
    ["existing", "Our store", market.stores.length > remove.length],
    ["existing closed", "Closed", remove.length],
    ["proposed", "Proposed", add.length],
    ["pick", "Plan's pick", currentPlan()?.picks.length],
    ["center", "Center", market.centers.length],
    ["competitor", "Competitor", competitors && market.competitors.length],
  ];
  return kinds
    .filter(([, , shown]) => shown)
    .map(([kind, label]) => h("li", {}, h("span.badge", { class: kind }), label));
}
