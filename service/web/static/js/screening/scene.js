/** The screening map: cells coloured by a layer, with the best ones numbered. */

/** @import { Scale } from "/static/maps/scales.js" */
/** @import { Scene } from "../map/scene.js" */
/** @import { Ground, Point, Shape } from "../api/types.js" */
/** @import { HexLayer } from "./types.js" */
import { cellScale } from "/static/maps/scales.js";
import { inSight, projection } from "../map/camera.js";
import { darkened, rampOf } from "../map/colours.js";
import { at } from "../map/markers.js";
import { middleOf } from "../map/zones.js";
import { market } from "../state/data.js";
import { commit, state } from "../state/store.js";
import { h } from "../ui/dom.js";
import { isDark } from "../ui/theme.js";
import { cellCard } from "./card.js";
import { cells, chosenCells, currentRanking, followsClicks, hexLayer, toggleLike } from "./data.js";

export const NUMBERED = 10;
const NEITHER_IN_DARK = "#2c3340";

/** The cells that are numbered on the map. */
export const bestCells = () => currentRanking()?.hexes.slice(0, NUMBERED) ?? [];

/** @returns {Scene | null} */
export function cellScene() {
  const [here, ground] = [market.value, cells.value];
  if (!here || !ground) return null;
  const layer = hexLayer.value;
  const colours = layer && colouring(layer);
  const best = bestCells();
  const like = chosenCells();
  /** @type {[string, Shape][]} */
  const outlined = ground.features.flatMap(({ properties, geometry }) =>
    like.includes(properties.geoid) ? [["liked", geometry]] : [],
  );
  return {
    ground,
    colours,
    legend: layer && { title: layer.label, unit: layer.unit },
    keys: [
      ["pick", "Best ten", best.length],
      ["liked", "Chosen cell", like.length],
      ["existing", "Our store", here.stores.length],
      ["competitor", "Competitor", state.view.competitors && here.competitors.length],
    ],
    selected: state.view.cell,
    pick: (cell) => (cell && followsClicks() ? toggleLike(cell) : commit({ cell })),
    describe: (index) => [
      cellName(ground, index),
      ...(layer && colours
        ? [`${layer.label}: ${colours.scale.text(layer.values[index] ?? Number.NaN)}`]
        : []),
    ],
    outlined,
    occupied: best,
    stores: here.stores,
    minor: [],
    markers: () => [
      here.stores.map((store) => pin("existing", store, store.name || store.id)),
      best.map((cell, index) => pin("pick", cell, `${index + 1}: ${cell.label}`, index + 1)),
    ],
    card: () => cellCard(here, ground),
  };
}

/** @param {Ground} ground @param {number} index */
function cellName({ features }, index) {
  const { lon, lat } = middleOf(features[index]);
  return features[index].properties.place ?? `${lat.toFixed(3)}, ${lon.toFixed(3)}`;
}

/** @param {string} kind @param {Point} point @param {string} title @param {number} [number] */
function pin(kind, point, title, number) {
  const pixel = projection().pixelOf(point);
  const props = { role: "img", title, style: at(pixel) };
  return inSight(pixel, 20) && h(`span.badge.${kind}.over-cells`, props, number);
}

/** @type {{from: HexLayer, dark: boolean, made: {values: number[], scale: Scale}} | null} */
let last = null;

/** The same object for the same layer, which spares the map a redraw. @param {HexLayer} layer */
function colouring(layer) {
  const dark = isDark();
  if (last?.from !== layer || last.dark !== dark) {
    const own = layer.shades.map(({ color }) => color);
    // Hot stays red and cold blue, in either theme.
    const spots = dark ? [own[0], NEITHER_IN_DARK, own[2]] : own;
    const colors = layer.id === "hot_spots" ? spots : rampOf({ colors: own });
    const scale = cellScale(layer, colors);
    last = {
      from: layer,
      dark,
      made: { values: layer.classes, scale: dark ? darkened(scale) : scale },
    };
  }
  return last.made;
}
