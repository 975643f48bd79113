/** What deck.gl draws: zones, streets, county lines and competitors. */

/** @import { Ground } from "../api/types.js" */
/** @import { Scene } from "./scene.js" */
import { basemapLayer } from "/static/maps/basemap.js";
import { markerLayer, outlineLayer, zoneLayer } from "/static/maps/layers.js";
import { state } from "../state/store.js";
import { isDark } from "../ui/theme.js";
import { projection, size } from "./camera.js";
import { streets } from "./streets.js";
import { dotRadius, isDot, zonesWithin } from "./zones.js";

/** With more zones than this in sight, their borders are only noise, and slow to draw. */
const MOST_BORDERS = 300;

const LIGHT = { border: [255, 255, 255, 150], county: [52, 64, 86, 230] };
const DARK = { border: [12, 15, 21, 110], county: [224, 230, 240, 150] };

const STREETS_IN_DARK = {
  id: "dark-basemap",
  getFillColor: [22, 40, 62, 230],
  getLineColor: (/** @type {{properties: {layerName: string}}} */ { properties }) =>
    properties.layerName === "water" ? [0, 0, 0, 0] : [226, 232, 242, 95],
};

/**
 * `make`, but giving the same object for the same arguments. deck.gl cuts shapes into triangles
 * again whenever it is handed a new object.
 * @template {unknown[]} A @template T @param {(...args: A) => T} make
 */
function remembered(make) {
  /** @type {{args: A, made: T} | null} */
  let last = null;
  return (/** @type {A} */ ...args) => {
    if (!last?.args.every((one, at) => one === args[at])) last = { args, made: make(...args) };
    return /** @type {T} */ (last?.made);
  };
}

const collection = remembered((/** @type {Ground} */ { features }) => ({
  type: "FeatureCollection",
  features,
}));

const borders = remembered((/** @type {Ground} */ ground, /** @type {string} */ indices) =>
  JSON.parse(indices).map((/** @type {number} */ index) => ground.features[index]),
);

/** The same array for as long as nothing in it changes. @param {Scene} scene */
export function shapes({ ground, colours }) {
  const { pointAt } = projection();
  const seen = zonesWithin(ground, pointAt(0, 0), pointAt(size.width, size.height));
  const bordered =
    seen.length > MOST_BORDERS ? [] : seen.filter((at) => !isDot(ground.features[at]));
  const outlined = borders(ground, JSON.stringify(bordered));
  return layers(ground, colours, outlined, streets(), state.view.competitors, isDark());
}

const layers = remembered(
  /**
   * @param {Ground} ground @param {Scene["colours"]} colours @param {object[]} outlined
   * @param {ReturnType<typeof streets>} source @param {boolean} competitors @param {boolean} dark
   */
  (ground, colours, outlined, source, competitors, dark) => {
    const theme = dark ? DARK : LIGHT;
    return [
      colours &&
        zoneLayer(collection(ground), colours.values, colours.scale, {
          pickable: false,
          autoHighlight: false,
          stroked: ground.zones <= MOST_BORDERS && ground.features.every(isDot),
          getLineColor: theme.county,
          getPointRadius: dotRadius(ground),
        }),
      outlineLayer("borders", outlined, { getLineColor: theme.border, getLineWidth: 0.7 }),
      source && basemapLayer(source, dark ? STREETS_IN_DARK : {}),
      outlineLayer("counties", ground.counties, { getLineColor: theme.county }),
      markerLayer("competitor", ground.competitors, { visible: competitors, pickable: false }),
    ];
  },
);
