// deck.gl layers for a market. They need the global `deck`, and fetch nothing.
// Each builder's last argument takes further deck.gl props, such as `onDrag`.

import { borderLayerType } from "./borders.js";

/** @typedef {"store" | "planned" | "proposed" | "site" | "closed" | "center" | "competitor" | "new-competitor" | "closed-competitor"} MarkerKind */
/** @typedef {{lon: number, lat: number}} Point */
/** @typedef {Point & {name: string}} Named */
/** @typedef {Record<string, unknown>} Props */

/** @returns {any} */
const gl = () => Reflect.get(globalThis, "deck");
const positionOf = (/** @type {Point} */ point) => [point.lon, point.lat];
const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif';
const INK = [23, 32, 51];
/** How opaque the buffer is, of 255. */
export const MUTED = 120;
const CELL = 96;
const OVERHANG = 3;
// Where a name may go: to which side of its point, and how many pixels below it.
const AROUND = [
  [0, 19],
  [0, -19],
  [1, 0],
  [-1, 0],
];
const DISC = "M12 2a10 10 0 1 0 0 20a10 10 0 1 0 0-20z";

/**
 * Markers differ in shape as well as colour. `path` is SVG in a box of 24; `size` is pixels.
 * @type {Record<MarkerKind, {label: string, path: string, fill: string, stroke: string, size: number}>}
 */
export const MARKERS = {
  store: { label: "Our store", path: DISC, fill: "#172033", stroke: "#fff", size: 17 },
  planned: { label: "Planned store", path: DISC, fill: "#d1175a", stroke: "#fff", size: 27 },
  proposed: { label: "Proposed store", path: DISC, fill: "#7d0d36", stroke: "#fff", size: 27 },
  site: { label: "Ranked site", path: "M3 3h18v18H3z", fill: "#6d28b8", stroke: "#fff", size: 25 },
  closed: {
    label: "Closed store",
    path: "M6 2l6 6 6-6 4 4-6 6 6 6-4 4-6-6-6 6-4-4 6-6-6-6z",
    fill: "#b3261e",
    stroke: "#fff",
    size: 22,
  },
  center: {
    label: "Distribution center",
    path: "M12 2l10 7v13H2V9z",
    fill: "#172033",
    stroke: "#fff",
    size: 21,
  },
  competitor: {
    label: "Competitor",
    path: "M12 3l10 18H2z",
    fill: "#fff",
    stroke: "#172033",
    size: 12,
  },
  "new-competitor": {
    label: "New competitor",
    path: "M12 3l10 18H2z",
    fill: "#f08c00",
    stroke: "#172033",
    size: 24,
  },
  "closed-competitor": {
    label: "Closed competitor",
    path: "M12 3l10 18H2zM3 5l18 17M21 5L3 22",
    fill: "#fff",
    stroke: "#b45309",
    size: 19,
  },
};

/**
 * Whether a zone is in the area, rather than in the buffer around it.
 * @param {{properties: {geoid: string, in_area?: boolean | null}}} zone
 */
export const inArea = ({ properties }) => properties.in_area !== false;

/**
 * The zones, filled, with the buffer paler. A picked zone's `index` is its place in `values`.
 * @param {{features: object[]}} zones GeoJSON.
 * @param {number[]} values
 * @param {{color: (value: number) => number[]}} scale
 * @param {Props} [props]
 */
export function zoneLayer(zones, values, scale, props = {}) {
  return new (gl().GeoJsonLayer)({
    id: "zones",
    data: zones,
    pickable: true,
    autoHighlight: true,
    highlightColor: [...INK, 70],
    getFillColor: (/** @type {any} */ zone, /** @type {{index: number}} */ { index }) => {
      const color = scale.color(values[index] ?? Number.NaN);
      return inArea(zone) ? color : [...color, MUTED];
    },
    _subLayerProps: { "polygons-stroke": { type: borderLayerType(), pickable: false } },
    getLineColor: [255, 255, 255, 110],
    updateTriggers: { getFillColor: { values, color: scale.color } },
    ...props,
  });
}

/**
 * Outlines with no fill: the counties, or a selected zone.
 * @param {string} id
 * @param {object} shapes GeoJSON.
 * @param {Props} [props]
 */
export function outlineLayer(id, shapes, props = {}) {
  return new (gl().GeoJsonLayer)({
    id,
    data: shapes,
    filled: false,
    getLineColor: [84, 96, 118],
    lineWidthUnits: "pixels",
    getLineWidth: 1,
    lineJointRounded: true,
    ...props,
  });
}

/** What a legend says of the line around the area. */
export const BORDER_KEY = "Border of our area";

/**
 * The line around the area, if it has a buffer.
 * @param {object | null} border GeoJSON.
 * @param {Props} [props]
 */
export const borderLayer = (border, props = {}) =>
  border && outlineLayer("area-border", border, { getLineColor: INK, getLineWidth: 2.5, ...props });

/**
 * Markers of one kind. The layer's id is the kind.
 * @param {MarkerKind} kind
 * @param {Point[]} points
 * @param {Props} [props]
 */
export function markerLayer(kind, points, props = {}) {
  return new (gl().IconLayer)({
    id: kind,
    data: points,
    pickable: true,
    ...iconOf(kind),
    getIcon: () => kind,
    getPosition: positionOf,
    getSize: MARKERS[kind].size,
    ...props,
  });
}

/** @typedef {Point & {number?: number, letter?: string}} Marked */

/** What is written on a marker. @param {Marked} point */
export const markOf = ({ number, letter }) => String(letter || number || "");

/**
 * The numbers or letters on the markers of one kind.
 * @param {MarkerKind} kind
 * @param {Marked[]} points
 * @param {Props} [props]
 */
export function numberLayer(kind, points, props = {}) {
  return new (gl().TextLayer)({
    id: `${kind}-numbers`,
    data: points,
    getPosition: positionOf,
    getText: markOf,
    getSize: points.length < 100 ? 13 : 10,
    getColor: [255, 255, 255],
    getPixelOffset: [0, 1],
    characterSet: "auto",
    fontFamily: FONT,
    fontWeight: 700,
    fontSettings: { fontSize: 28 },
    ...props,
  });
}

/**
 * The names of stores and places, as many as fit at this zoom without covering one another or a
 * marker. Earlier ones win. Build it again when the zoom changes.
 * @param {{stores?: Named[], places: Named[], markers?: Point[]}} named
 *   `markers` are further points to keep clear.
 * @param {number} zoom
 * @param {Props} [props]
 */
export function labelLayers({ stores = [], places, markers = [] }, zoom, props = {}) {
  const taken = [...stores, ...markers].map((point) => boxAt(point, zoom, [0, 0], 22, 18));
  /** @type {(points: Named[], spots: number[][], gap: number) => (Named & {offset: number[]})[]} */
  const fitted = (points, spots, gap) =>
    points.flatMap((point) => {
      const width = labelOf(point).length * 7 + 6;
      for (const [side = 0, below = 0] of spots) {
        const offset = [side * (width / 2 + 13), below];
        const room = boxAt(point, zoom, offset, width + gap, 16 + gap / 2);
        if (taken.some((other) => overlap(room, other))) continue;
        taken.push(boxAt(point, zoom, offset, width, 16));
        return [{ ...point, offset }];
      }
      return [];
    });
  /** @type {(id: string, data: Named[], style: Props) => unknown} */
  const labels = (id, data, style) =>
    new (gl().TextLayer)({
      id,
      data,
      getPosition: positionOf,
      getText: labelOf,
      getPixelOffset: (/** @type {{offset: number[]}} */ { offset }) => offset,
      getSize: 11,
      characterSet: "auto",
      fontFamily: FONT,
      fontSettings: { fontSize: 24, buffer: 2 * OVERHANG },
      _getFontRenderer: wholeGlyphs,
      background: true,
      backgroundPadding: [4, 2],
      backgroundBorderRadius: 3,
      ...style,
      ...props,
    });
  const ours = { getColor: [255, 255, 255], getBackgroundColor: [...INK, 235], fontWeight: 600 };
  const theirs = { getColor: INK, getBackgroundColor: [255, 255, 255, 215], fontWeight: 500 };
  // A reader finds their way by the largest places, so those may move aside and go first.
  const largest = fitted(places.slice(0, 3), [[0, 0], ...AROUND], 0);
  const storeNames = fitted(stores, AROUND, 0);
  const others = fitted(places.slice(3), [[0, 0]], 24);
  return [
    labels("place-names", [...largest, ...others], theirs),
    labels("store-names", storeNames, ours),
  ];
}

/**
 * The view that shows all of `bounds`.
 * @param {number[]} bounds West, south, east and north.
 * @param {number} width
 * @param {number} height
 * @param {number} [covered] Pixels on the left that a legend hides.
 * @returns {{longitude: number, latitude: number, zoom: number}}
 */
export function fitView([west, south, east, north], width, height, covered = 0) {
  const size = { width: Math.max(width, 100), height: Math.max(height, 100) };
  const corners = [
    [west, south],
    [east, north],
  ];
  const edge = Math.min(size.width, size.height) * 0.06;
  const left = edge + Math.min(covered, size.width / 2);
  const options = { padding: { top: edge, right: edge, bottom: edge, left }, maxZoom: 13 };
  const viewport = new (gl().WebMercatorViewport)(size);
  const { longitude, latitude, zoom } = viewport.fitBounds(corners, options);
  return { longitude, latitude, zoom };
}

/** A marker as an SVG element, for a legend. @param {MarkerKind} kind */
export function markerIcon(kind) {
  const { path, fill, stroke } = MARKERS[kind];
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  const look = { d: path, fill, stroke, "stroke-width": "2.5", "stroke-linejoin": "round" };
  for (const [name, value] of Object.entries(look)) shape.setAttribute(name, value);
  return svg;
}

/** @type {Map<MarkerKind, Props>} */
const icons = new Map();

/** @param {MarkerKind} kind */
function iconOf(kind) {
  if (!icons.has(kind)) {
    const { path, fill, stroke, size } = MARKERS[kind];
    const iconAtlas = Object.assign(document.createElement("canvas"), {
      width: CELL,
      height: CELL,
    });
    const pen = /** @type {CanvasRenderingContext2D} */ (iconAtlas.getContext("2d"));
    const lineWidth = Math.min(48 / size, 3);
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth, lineJoin: "round" });
    pen.scale(CELL / 24, CELL / 24);
    pen.fill(new Path2D(path));
    pen.stroke(new Path2D(path));
    const iconMapping = { [kind]: { x: 0, y: 0, width: CELL, height: CELL } };
    icons.set(kind, { iconAtlas, iconMapping });
  }
  return icons.get(kind);
}

/**
 * deck.gl's own glyphs lose a letter that starts left of its origin, as J does in some fonts.
 * @param {{fontFamily: string, fontWeight: number, fontSize: number}} font
 */
function wholeGlyphs({ fontFamily, fontWeight, fontSize }) {
  const canvas = new OffscreenCanvas(fontSize * 4, fontSize * 2);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  pen.font = `${fontWeight} ${fontSize}px ${fontFamily}`;
  const [ascent, descent] = [fontSize, Math.round(fontSize / 4)];
  const measure = (letter = "") => {
    const { width } = pen.measureText(letter);
    return { advance: width, width: Math.ceil(width), ascent, descent };
  };
  const draw = (/** @type {string} */ letter) => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.fillText(letter, OVERHANG, OVERHANG + ascent);
    const width = measure(letter).width + 2 * OVERHANG;
    const data = pen.getImageData(0, 0, width, ascent + descent + 2 * OVERHANG);
    return { data, left: OVERHANG, top: OVERHANG };
  };
  return { measure, draw };
}

/** @param {Named} point */
function labelOf({ name }) {
  const letters = [...name.replace(/\s+/g, " ")];
  return letters.length > 28 ? `${letters.slice(0, 27).join("")}…` : letters.join("");
}

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * A box in Web Mercator pixels, whose middle is `offset` from a point.
 * @type {(point: Point, zoom: number, offset: number[], width: number, height: number) => Box}
 */
const boxAt = ({ lon, lat }, zoom, [right = 0, below = 0], width, height) => {
  const perRadian = (512 * 2 ** zoom) / (2 * Math.PI);
  const north = Math.asinh(Math.tan((lat * Math.PI) / 180));
  const east = (lon * Math.PI) / 180;
  return { x: right + east * perRadian, y: below - north * perRadian, width, height };
};

/** @type {(one: Box, other: Box) => boolean} */
const overlap = (one, other) =>
  Math.abs(one.x - other.x) * 2 < one.width + other.width &&
  Math.abs(one.y - other.y) * 2 < one.height + other.height;
