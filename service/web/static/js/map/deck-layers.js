/** What deck.gl draws: zones, streets, county lines and competitors. */

/** @import { Market } from "../api/types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./panel.js" */
import { basemapLayer } from "/static/maps/basemap.js";
import { borderLayer, markerLayer, outlineLayer, zoneLayer } from "/static/maps/layers.js";
import { useApp } from "../context.js";
import { useMemo } from "../preact.js";
import { zonesWithin } from "./geometry.js";

/** With more zones than this in sight, their borders are only noise, and slow to draw. */
const MOST_BORDERS = 300;

const LIGHT = { border: [255, 255, 255, 150], county: [52, 64, 86, 230], area: [23, 32, 51] };
const DARK = { border: [12, 15, 21, 110], county: [224, 230, 240, 150], area: [240, 244, 250] };

const STREETS_IN_DARK = {
  id: "dark-basemap",
  getFillColor: [22, 40, 62, 230],
  getLineColor: (/** @type {{properties: {layerName: string}}} */ { properties }) =>
    properties.layerName === "water" ? [0, 0, 0, 0] : [226, 232, 242, 95],
};

/**
 * The same objects for as long as nothing in them changes. A redraw is the slowest thing on the
 * page, and deck.gl cuts shapes into triangles again whenever it is handed a new object.
 * @param {Scene | null} scene
 */
export function useDeckLayers(scene) {
  const app = useApp();
  const { market, colours } = scene ?? {};
  const [streets, dark, { competitors }] = [app.map.streets.value, app.dark.value, app.view.value];
  const areas = useMemo(
    () => ({ type: "FeatureCollection", features: market?.features ?? [] }),
    [market],
  );
  const rows = market ? borderedRows(market, app.map.camera) : [];
  const bordered = useMemo(() => rows.map((row) => areas.features[row]), [areas, rows.join()]);
  return useMemo(() => {
    if (!market) return [];
    const theme = dark ? DARK : LIGHT;
    return [
      colours &&
        zoneLayer(areas, colours.values, colours.scale, {
          pickable: false,
          autoHighlight: false,
          stroked: false,
        }),
      outlineLayer("borders", bordered, { getLineColor: theme.border, getLineWidth: 0.7 }),
      streets && basemapLayer(streets, dark ? STREETS_IN_DARK : {}),
      outlineLayer("counties", market.counties, { getLineColor: theme.county }),
      borderLayer(market.border, { getLineColor: theme.area }),
      markerLayer("competitor", market.competitors, { visible: competitors, pickable: false }),
    ];
  }, [market, colours, bordered, streets, competitors, dark]);
}

/** @param {Market} market @param {Camera} camera */
function borderedRows(market, camera) {
  const [{ pointAt }, { width, height }] = [camera.projection.value, camera.size.value];
  const seen = zonesWithin(market, pointAt(0, 0), pointAt(width, height));
  return seen.length > MOST_BORDERS ? [] : seen;
}
