// Roads and water from OpenFreeMap, for a viewer who is online and asks for them.

export const BASEMAP_CREDIT = "Streets: OpenFreeMap, © OpenMapTiles, © OpenStreetMap contributors";
const TILE_JSON = "https://tiles.openfreemap.org/planet";

/** Pixels, by the road classes of the OpenMapTiles schema. @type {Record<string, number>} */
const ROAD_WIDTHS = { motorway: 1.8, trunk: 1.4, primary: 1, secondary: 0.8, tertiary: 0.6, minor: 0.4 };

/** @typedef {{properties: {layerName: string, class: string}}} Tiled */

/**
 * Where the tiles are. It rejects when the service cannot be reached.
 * @returns {Promise<{tiles: string[], maxzoom?: number}>}
 */
export async function findBasemap() {
  const reply = await fetch(TILE_JSON, { signal: AbortSignal.timeout(10_000) });
  if (!reply.ok) throw new Error(`OpenFreeMap answered ${reply.status}.`);
  return reply.json();
}

/**
 * Draw this above the zones: it is thin lines and water, and hides little.
 * @param {{tiles: string[], maxzoom?: number}} source From `findBasemap`.
 * @param {Record<string, unknown>} [props]
 */
export function basemapLayer({ tiles, maxzoom = 14 }, props = {}) {
  const widthOf = (/** @type {Tiled} */ { properties }) =>
    (properties.layerName === "transportation" && ROAD_WIDTHS[properties.class]) || 0;
  return new (Reflect.get(globalThis, "deck").MVTLayer)({
    id: "basemap",
    data: tiles,
    maxZoom: maxzoom,
    binary: false,
    // With a worker, deck.gl would fetch the parser's code from a CDN.
    loadOptions: { core: { worker: false }, mvt: { layers: ["water", "transportation"] } },
    onTileError: () => {}, // a missing tile leaves the map as it is offline
    getFillColor: (/** @type {Tiled} */ { properties }) =>
      properties.layerName === "water" ? [190, 208, 224, 230] : [0, 0, 0, 0],
    getLineColor: (/** @type {Tiled} */ feature) => [60, 68, 84, widthOf(feature) ? 120 : 0],
    getLineWidth: widthOf,
    lineWidthUnits: "pixels",
    getPointRadius: 0,
    ...props,
  });
}
