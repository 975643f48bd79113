/** The zones' values and colours for the layer on show, and the selected zone's figures. */

/** @import { Layer, Scale } from "/static/maps/scales.js" */
/** @import { Core } from "../app.js" */
/** @import { Mode } from "../view/view.js" */
import { inArea } from "/static/maps/layers.js";
import { LAYERS, perKm2, scaleOf } from "/static/maps/scales.js";
import { inTheme, rampOf } from "../map/colours.js";
import { computed } from "../preact.js";
import { assumptionsOf } from "../view/view.js";

/**
 * `values` decide the colours. For dollars they are `totals` by land area, where that is known.
 * @typedef {{layer: Layer, values: number[], totals: number[], scale: Scale}} Colours
 */

/** @param {Core} core */
export function createZones({ feeds, view, market, scenario, dark }) {
  const layers = feeds.of("layers", () => scenario({ segment: view.value.segment }), {
    live: true,
  });
  const tract = feeds.of("get_tract", () =>
    view.value.selected ? scenario({ geoid: view.value.selected }) : null,
  );
  const offered = computed(() =>
    LAYERS.filter(({ id }) => id !== "specialty" || market.value?.segments.length),
  );
  const layer = computed(() => offered.value.find(({ id }) => id === view.value.mode) ?? LAYERS[0]);

  /** @type {{key: string, dark: boolean, colours: Colours} | null} */
  let last = null;

  const colours = computed(() => {
    const [shown, found, args] = [market.value, layers.value, layers.args];
    if (!args || !shown || found?.build !== shown.build) return null;
    const totals = found[/** @type {Mode} */ (layer.value.id)];
    const { add = [] } = args;
    const assumed = [args.market, args.segment, assumptionsOf(args)];
    const key = JSON.stringify([layer.value.id, found.build, assumed]);
    const held = last?.key === key ? last.colours : null;
    // Many changes leave a layer as it was, and the same object spares the map a redraw.
    const comparable = held && layer.value.kind !== "store" && last?.dark === dark.value;
    if (comparable && totals.every((total, at) => total === held.totals[at])) return held;
    const land = shown.features.map(({ properties }) => properties.land_km2 ?? 0);
    const byArea = layer.value.kind === "dollars" && land.every(Boolean);
    const [described, values] = byArea ? perKm2(layer.value, totals, land) : [layer.value, totals];
    const existing = new Map(shown.stores.map((store) => [store.id, store]));
    const firstAdded = found.stores.length - add.length;
    const stores = found.stores.map((id, at) => {
      const { lon, lat, name } = existing.get(id) ?? add[at - firstAdded];
      return { lon, lat, name: name || id, standing: found.standing[at] };
    });
    const colors = rampOf(layer.value, dark.value);
    // Classes hold still while stores change, so that a new colour means a new value.
    const breaks = held?.scale.breaks;
    const counted = shown.features.map(inArea);
    const scale = inTheme(
      scaleOf({ ...layer.value, colors }, values, { stores, breaks, counted }),
      dark.value,
    );
    last = { key, dark: dark.value, colours: { layer: described, values, totals, scale } };
    return last.colours;
  });

  return { layers, tract, offered, layer, colours };
}
