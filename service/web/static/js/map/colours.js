/** The zones' colours for the layer on show, in the page's theme. */

/** @import { Color, Layer, Scale } from "/static/maps/scales.js" */
/** @import { ZoneLayers } from "../api/types.js" */
/** @import { Mode } from "../state/view.js" */
import { LAYERS, NO_VALUE, perKm2, scaleOf } from "/static/maps/scales.js";
import { layers, market } from "../state/data.js";
import { state } from "../state/store.js";
import { proposedName } from "../ui/format.js";
import { isDark } from "../ui/theme.js";

/** @type {Color} */
const NO_VALUE_IN_DARK = [36, 42, 54];
const SOFTENING = 0.18;

/**
 * `values` decide the colours: for dollars, `totals` by land area where the market has that.
 * @typedef {{layer: Layer, values: number[], totals: number[], scale: Scale}} Colouring
 */

/** @type {{from: ZoneLayers, dark: boolean, classes: string, made: Colouring} | null} */
let last = null;

export function layerOnShow() {
  const { mode } = state.view;
  const possible = mode !== "specialty" || market.value?.segments.length;
  return (possible && LAYERS.find(({ id }) => id === mode)) || LAYERS[0];
}

/** More is darker on a light page and brighter on a dark one. @param {{colors: string[], kind?: string}} layer */
export function rampOf({ colors, kind }) {
  const ordered = isDark() && kind !== "store" ? [...colors].reverse() : colors;
  return ordered.map(softened);
}

/** Toward the colour of an empty zone, so that markers and names stand out. @param {string} hex */
function softened(hex) {
  const channels = (isDark() ? NO_VALUE_IN_DARK : NO_VALUE).map((ground, at) => {
    const own = Number.parseInt(hex.slice(1 + 2 * at, 3 + 2 * at), 16);
    return Math.round(own + (ground - own) * SOFTENING);
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Null until the values for this market's zones have come. @returns {Colouring | null} */
export function colouring() {
  const [here, from, layer, dark] = [market.value, layers.value, layerOnShow(), isDark()];
  if (!here || !from) return null;
  if (last?.from === from && last.made.layer.id === layer.id && last.dark === dark)
    return last.made;
  const totals = from[/** @type {Mode} */ (layer.id)];
  const land = here.features.map(({ properties }) => properties.land_km2 ?? 0);
  const byArea = layer.kind === "dollars" && land.every(Boolean);
  const [shown, values] = byArea ? perKm2(layer, totals, land) : [layer, totals];
  const { add = [], remove: _, capacity_scale: __, ...rest } = layers.args;
  const existing = new Map(here.stores.map((store) => [store.id, store]));
  const firstAdded = from.stores.length - add.length;
  const stores = from.stores.map((id, at) => {
    const [old, index] = [existing.get(id), at - firstAdded];
    const store = index < 0 ? old : add[index];
    const name = index < 0 ? old?.name || id : proposedName(store, index);
    return { ...store, name, standing: from.standing[at] };
  });
  // Classes hold still while stores change, so that a new colour means a new value.
  const classes = JSON.stringify([layer.id, from.build, rest]);
  const breaks = last?.classes === classes ? last.made.scale.breaks : undefined;
  const scale = scaleOf({ ...layer, colors: rampOf(layer) }, values, { stores, breaks });
  const made = { layer: shown, values, totals, scale: dark ? darkened(scale) : scale };
  last = { from, dark, classes, made };
  return last.made;
}

/** @param {Scale} scale @returns {Scale} */
export function darkened(scale) {
  const themed = (/** @type {Color} */ color) => (color === NO_VALUE ? NO_VALUE_IN_DARK : color);
  return {
    ...scale,
    color: (value) => themed(scale.color(value)),
    legend: scale.legend.map((entry) => ({ ...entry, colors: entry.colors.map(themed) })),
  };
}
