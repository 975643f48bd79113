// A store's observed and modelled trade areas, side by side on one scale.

import { zoneLayer } from "./layers.js";
import { scaleOf } from "./scales.js";

/** @import { Layer } from "./scales.js" */
/**
 * @typedef {object} TradeArea
 * @property {string} id
 * @property {string} name
 * @property {number} lon
 * @property {number} lat
 * @property {number[]} bounds
 * @property {[string, string][]} figures
 * @property {number[]} zones The places of the zones that have a share.
 * @property {number[]} observed Their shares of the store's trade.
 * @property {number[]} modelled
 */

export const SIDES = /** @type {const} */ (["observed", "modelled"]);
/** @type {Layer} */
export const TRADE_SHARE = {
  id: "customers",
  label: "Trade area",
  unit: "",
  kind: "share",
  none: "None",
  colors: ["#fde6d3", "#fdc4a3", "#fa9585", "#e8587b", "#b5207a", "#63076f"],
};
export const TRADE_BREAKS = [0.002, 0.01, 0.02, 0.05, 0.1];

/**
 * Each side's value in every zone, and the scale that colours both.
 * @param {TradeArea} area
 * @param {number} zones How many the market has.
 */
export function paintSides(area, zones) {
  const values = SIDES.map((side) => {
    const all = Array.from({ length: zones }, () => 0);
    for (const [at, zone] of area.zones.entries()) all[zone] = area[side][at];
    return all;
  });
  return { area, values, scale: scaleOf(TRADE_SHARE, values.flat(), { breaks: TRADE_BREAKS }) };
}

/**
 * The zones once for each side. A layer's id is its side.
 * @param {{features: object[]}} zones
 * @param {ReturnType<typeof paintSides>} sides
 */
export const sideLayers = (zones, { values, scale }) =>
  SIDES.map((id, at) => zoneLayer(zones, values[at], scale, { id }));

/** A ring around the store that is shown. @param {TradeArea} area */
export const storeRing = (area) =>
  new (Reflect.get(globalThis, "deck").ScatterplotLayer)({
    id: "chosen-store",
    data: [area],
    getPosition: (/** @type {TradeArea} */ { lon, lat }) => [lon, lat],
    filled: false,
    stroked: true,
    radiusUnits: "pixels",
    lineWidthUnits: "pixels",
    getRadius: 15,
    getLineWidth: 3,
    getLineColor: [23, 32, 51],
  });

/** What makes a deck show two maps that move together. @param {object} controller */
export function splitDeck(controller) {
  const { MapView } = Reflect.get(globalThis, "deck");
  return {
    controller: null,
    views: SIDES.map((id, at) => new MapView({ id, x: `${50 * at}%`, width: "50%", controller })),
    layerFilter: (/** @type {Record<string, {id: string}>} */ { layer, viewport }) =>
      !SIDES.some((side) => side === layer.id && side !== viewport.id),
  };
}
