/** What lies over the map: the legend, the zoom buttons, the credits and the zone's card. */

/** @import { Ground } from "../api/types.js" */
/** @import { Scene } from "./scene.js" */
import { BASEMAP_CREDIT } from "/static/maps/basemap.js";
import { cssSwatch } from "/static/maps/scales.js";
import { streetsQuestion } from "../panels/consent.js";
import { set, state } from "../state/store.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { titled } from "../ui/format.js";
import { fit, zoomBy } from "./camera.js";
import { streets } from "./streets.js";

/** On a phone an open legend would hide half the map. */
const NARROW = matchMedia("(width < 680px)");

/** @param {Scene} scene */
export function overlay(scene) {
  return [
    state.placing &&
      h(
        "p.prompt",
        { key: "prompt" },
        `Click the map to place the ${titled(state.placing).toLowerCase()} store`,
        button("Cancel", () => set({ placing: null }), { class: "small" }),
      ),
    scene.card(),
    h(
      "div.zoom",
      { key: "zoom" },
      iconButton("plus", "Zoom in", () => zoomBy(0.5), { "data-repeats": true }),
      iconButton("minus", "Zoom out", () => zoomBy(-0.5), { "data-repeats": true }),
      iconButton("fit", "Show the whole market", fit),
    ),
    legend(scene),
    !state.placing && streetsQuestion(),
    h("p.credit", { key: "credit" }, credits(scene.ground)),
  ];
}

/** A licence such as OpenStreetMap's asks for its credit on the map itself. @param {Ground} ground */
function credits({ sources }) {
  const owners = new Set(sources.flatMap(({ message }) => message.match(/©[^.(]*[^.( ]/g) ?? []));
  const basemap = streets() ? BASEMAP_CREDIT : "";
  const others = [...owners].filter((owner) => !basemap.includes(owner));
  return [...others, basemap].filter(Boolean).join(" · ");
}

/** @param {Scene} scene */
function legend({ colours, legend, keys }) {
  if (!colours || !legend) return null;
  const rows = colours.scale.legend.map(({ colors, label }) => {
    const swatch = h("span.swatch", { style: { background: cssSwatch(colors) } });
    return h("li", {}, swatch, h("span.name", { title: label }, label));
  });
  const kinds = keys
    .filter(([, , shown]) => shown)
    .map(([kind, label]) => h("li", {}, h("span.badge", { class: kind }), label));
  return h(
    "details.legend",
    { id: "legend", open: !NARROW.matches },
    h("summary", {}, legend.title),
    h("p.hint", {}, legend.unit),
    h("ul.classes", {}, rows),
    kinds.length > 0 && h("ul.kinds", {}, kinds),
  );
}
