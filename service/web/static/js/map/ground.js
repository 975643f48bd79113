/** The map's own canvas: zones, streets, county lines and competitors. */

/** @import { Market } from "../api/types.js" */
/** @import { Look } from "./brushes.js" */
/** @import { Projection } from "./camera.js" */
/** @import { Scene } from "./panel.js" */
/** @import { Paint } from "./tiles.js" */
import { inArea, MARKERS, MUTED } from "/static/maps/layers.js";
import { useApp } from "../context.js";
import { html, useMemo } from "../preact.js";
import { indexOf } from "./box-index.js";
import { fill, stamp, stroke } from "./brushes.js";
import { shapesOf } from "./shapes.js";
import { TiledCanvas } from "./tiles.js";

/** With more zones than this in sight, their borders are only noise. */
const MOST_BORDERS = 300;
/** Competitors shrink as more are in sight, or they would hide the zones. @type {[most: number, Look][]} */
const COMPETITORS = [
  [500, { ...MARKERS.competitor, line: 3 }],
  [2000, { ...MARKERS.competitor, line: 3, size: 7 }],
  [Infinity, { ...MARKERS.competitor, line: 3, size: 3, fill: "#0000", stroke: "#6b748699" }],
];

const LIGHT = { border: "rgb(255 255 255 / 80%)", county: "rgb(52 64 86 / 90%)", area: "#172033" };
const DARK = { border: "rgb(12 15 21 / 65%)", county: "rgb(224 230 240 / 70%)", area: "#f0f4fa" };

/** @param {{scene: Scene | null}} props */
export function Ground({ scene }) {
  const { map, dark, view } = useApp();
  const { market, colours } = scene ?? {};
  const [streets, inDark, projection] = [
    map.streets.value,
    dark.value,
    map.camera.projection.value,
  ];
  const features = market?.features;
  const fills = useMemo(
    () => features && colours && fillsOf(features, colours),
    [features, colours?.values, colours?.scale],
  );
  const border = useMemo(
    () => (market?.border ? [{ geometry: market.border }] : []),
    [market?.border],
  );
  const bordered =
    features &&
    shapesOf(features).index.within(projection.inWorld(), MOST_BORDERS).length <= MOST_BORDERS;
  const rivals = market && view.value.competitors ? market.competitors : null;
  const look = market && rivals && competitorLook(market, projection);
  const counties = /** @type {Market["features"] | undefined} */ (market?.counties.features);

  /** @type {Paint} */
  const paint = useMemo(
    () => (tile) => {
      if (!features) return;
      const [zones, theme] = [shapesOf(features), inDark ? DARK : LIGHT];
      if (fills) fill(tile, zones, fills);
      if (bordered) stroke(tile, zones, theme.border, 0.7);
      streets?.paint(tile, inDark);
      if (counties) stroke(tile, shapesOf(counties), theme.county, 1);
      stroke(tile, shapesOf(border), theme.area, 2.5);
      if (rivals && look) stamp(tile, rivals, () => look);
    },
    [
      features,
      fills,
      bordered,
      streets,
      streets?.arrived.value,
      counties,
      border,
      rivals,
      look,
      inDark,
    ],
  );
  return html`<${TiledCanvas} paint=${paint} />`;
}

/** @param {Market} market @param {Projection} projection */
export function competitorLook({ competitors }, { inWorld }) {
  const seen = indexOf(competitors).within(inWorld(), COMPETITORS[1][0]).length;
  return COMPETITORS[COMPETITORS.findIndex(([most]) => seen <= most)][1];
}

/**
 * Each area's colour as an image's four bytes, with the buffer paler.
 * @param {Market["features"]} features @param {NonNullable<Scene["colours"]>} colours
 */
function fillsOf(features, { values, scale }) {
  const bytes = new Uint8Array(4 * features.length);
  features.forEach((area, row) => {
    const colour = scale.color(values[row] ?? Number.NaN);
    for (let at = 0; at < 3; at++) bytes[4 * row + at] = colour[at];
    bytes[4 * row + 3] = inArea(area) ? 255 : MUTED;
  });
  return new Uint32Array(bytes.buffer);
}
