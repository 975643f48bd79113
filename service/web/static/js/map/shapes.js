/** What deck.gl draws: zones, streets, county lines, the selection and competitors. */

/** @import { Market } from "../api/types.js" */
import { basemapLayer } from "/static/maps/basemap.js";
import { markerLayer, outlineLayer, zoneLayer } from "/static/maps/layers.js";
import { state } from "../state/store.js";
import { isDark } from "../ui/theme.js";
import { colouring } from "./colours.js";
import { streets } from "./streets.js";

const LIGHT = { seam: [255, 255, 255, 70], county: [62, 74, 96, 210], ink: [23, 32, 51] };
const DARK = { seam: [12, 15, 21, 60], county: [214, 221, 233, 170], ink: [255, 255, 255] };

/** What the layers were last made from. @type {unknown[]} */
let last = [];

/**
 * The layers, or null if they would be the same as last time: a redraw is the dearest thing here.
 * @param {Market | null} market
 */
export function changedShapes(market) {
  const { selected, competitors } = state.view;
  const from = [market, colouring(), streets(), selected, competitors, isDark()];
  if (from.every((one, at) => one === last[at])) return null;
  last = from;
  return market ? shapes(market) : [];
}

/** @type {WeakMap<Market, {type: string, features: object[]}>} */
const collections = new WeakMap();

/** @param {Market} market */
function shapes(market) {
  const { features } = market;
  // deck.gl cuts the outlines into triangles again whenever it is handed a new object.
  const zones = collections.get(market) ?? { type: "FeatureCollection", features };
  collections.set(market, zones);
  const [colours, source, theme] = [colouring(), streets(), isDark() ? DARK : LIGHT];
  const selected = features.filter(({ properties }) => properties.geoid === state.view.selected);
  const dots = features[0]?.geometry.type === "Point";
  return [
    colours &&
      zoneLayer(zones, colours.values, colours.scale, {
        autoHighlight: false,
        getLineColor: dots ? theme.county : theme.seam,
      }),
    source && basemapLayer(source, isDark() ? { opacity: 0.6 } : {}),
    outlineLayer("counties", market.counties, { getLineColor: theme.county }),
    selected.length > 0 &&
      outlineLayer("selected", selected, {
        getLineColor: theme.ink,
        getLineWidth: 2.5,
        pointRadiusUnits: "pixels",
        getPointRadius: 21,
      }),
    markerLayer("competitor", market.competitors, { visible: state.view.competitors }),
  ];
}
