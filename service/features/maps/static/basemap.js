// Roads and water from OpenFreeMap, for a viewer who is online and asks for them.

export const BASEMAP_CREDIT = "Streets: OpenFreeMap, © OpenMapTiles, © OpenStreetMap contributors";
const TILE_JSON = "https://tiles.openfreemap.org/planet";

/** Pixels, by the road classes of the OpenMapTiles schema. @type {Record<string, number>} */
export const ROAD_WIDTHS = {
  motorway: 1.8,
  trunk: 1.4,
  primary: 1,
  secondary: 0.8,
  tertiary: 0.6,
  minor: 0.4,
};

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
    fetch: fetchTile,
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

/**
 * The roads and water of one Mapbox Vector Tile, as GeoJSON from 0 to 1 across the tile.
 * pydeck's deck.gl has no parser for these, and would run one from a CDN.
 * @param {string} url
 * @param {{signal?: AbortSignal}} options
 */
export async function fetchTile(url, { signal }) {
  const reply = await fetch(url, { signal: signal ?? null });
  if (!reply.ok) return [];
  const text = (/** @type {Uint8Array | undefined} */ bytes) => new TextDecoder().decode(bytes);
  // The numbers are those of the fields in vector_tile.proto.
  return (fieldsOf(new Uint8Array(await reply.arrayBuffer()))[3] ?? []).flatMap((bytes) => {
    const { 1: name, 2: features = [], 3: keys = [], 4: values = [], 5: extent } = fieldsOf(bytes);
    const layerName = text(name?.[0]);
    if (layerName !== "water" && layerName !== "transportation") return [];
    const classKey = keys.map(text).indexOf("class");
    return features.flatMap((feature) => {
      const { 2: packed, 3: [type] = [], 4: commands } = fieldsOf(feature);
      const tags = varints(packed?.[0]);
      const at = tags.findIndex((tag, place) => place % 2 === 0 && tag === classKey);
      const kind = at < 0 ? "" : text(fieldsOf(values[tags[at + 1] ?? -1])[1]?.[0]);
      const paths = pathsOf(varints(commands?.[0]), extent?.[0] ?? 4096);
      const geometry =
        layerName === "water"
          ? type === 3 && { type: "MultiPolygon", coordinates: polygonsOf(paths) }
          : type === 2 && kind in ROAD_WIDTHS && { type: "MultiLineString", coordinates: paths };
      const properties = { layerName, class: kind };
      return geometry ? [{ type: "Feature", properties, geometry }] : [];
    });
  });
}

/** @typedef {[number, number][]} Path */

/** @param {number[]} commands @param {number} extent */
function pathsOf(commands, extent) {
  /** @type {Path[]} */
  const paths = [];
  let [x, y, at] = [0, 0, 0];
  const step = (zigzag = commands[at++] ?? 0) => ((zigzag >>> 1) ^ -(zigzag & 1)) / extent;
  while (at < commands.length) {
    const command = commands[at++] ?? 0;
    const [moves, closes] = [(command & 7) === 1, (command & 7) === 7];
    const first = paths.at(-1)?.[0];
    if (closes && first) paths.at(-1)?.push(first);
    for (let left = closes ? 0 : command >>> 3; left > 0 && at < commands.length; left--) {
      [x, y] = [x + step(), y + step()];
      if (moves) paths.push([]);
      paths.at(-1)?.push([x, y]);
    }
  }
  return paths;
}

/** A ring of positive area starts a polygon, and the others are its holes. @param {Path[]} rings */
function polygonsOf(rings) {
  /** @type {Path[][]} */
  const polygons = [];
  for (const ring of rings) {
    const area = ring.reduce((sum, [x, y], at) => {
      const [nextX, nextY] = ring[at + 1] ?? [x, y];
      return sum + x * nextY - nextX * y;
    }, 0);
    if (area > 0) polygons.push([ring]);
    else polygons.at(-1)?.push(ring);
  }
  return polygons;
}

/** A protocol buffer's values by field number: integers, and bytes. @returns {any[][]} */
function fieldsOf(/** @type {Uint8Array} */ bytes = new Uint8Array()) {
  /** @type {any[][]} */
  const fields = [];
  const cursor = { at: 0 };
  while (cursor.at < bytes.length) {
    const tag = varint(bytes, cursor);
    const values = fields[tag >>> 3] ?? [];
    fields[tag >>> 3] = values;
    if ((tag & 7) === 0) {
      values.push(varint(bytes, cursor));
    } else {
      const size = { 1: 8, 5: 4 }[tag & 7] ?? varint(bytes, cursor);
      values.push(bytes.subarray(cursor.at, cursor.at + size));
      cursor.at += size;
    }
  }
  return fields;
}

function varints(/** @type {Uint8Array} */ bytes = new Uint8Array()) {
  const found = [];
  for (const cursor = { at: 0 }; cursor.at < bytes.length; ) found.push(varint(bytes, cursor));
  return found;
}

/** @param {Uint8Array} bytes @param {{at: number}} cursor */
function varint(bytes, cursor) {
  for (let value = 0, scale = 1; ; scale *= 128) {
    const byte = bytes[cursor.at++] ?? 0;
    value += (byte & 127) * scale;
    if (byte < 128) return value;
  }
}
