/** The screening map: cells coloured by a layer, with the best ones numbered. */

/** @import { Area, Market } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Scene } from "../map/panel.js" */
import { middleOf } from "../map/geometry.js";
import { Pin } from "../map/pin.js";
import { Pins } from "../map/pins.js";
import { html } from "../preact.js";
import { classes } from "../ui/format.js";
import { CellCard } from "./card.js";
import { markOf } from "./wording.js";

/** @param {App} app @returns {Scene | null} */
export function cellScene({ screening, view, commit }) {
  const [market, layer, colours] = [
    screening.cells.value,
    screening.values.value,
    screening.colours.value,
  ];
  if (!market) return null;
  const [best, like, { cell: selected }] = [
    screening.best.value,
    screening.chosenCells.value,
    view.value,
  ];
  return {
    market,
    colours,
    legend: layer && { title: layer.label, unit: layer.unit },
    keys: [
      ["pick", best.some(({ tied }) => tied) ? "Best ten (= is a tie)" : "Best ten", best.length],
      ["liked", "Chosen cell", like.length],
      ["existing", "Our store", market.stores.length],
      ["competitor", "Competitor", view.value.competitors && market.competitors.length],
    ],
    selected,
    onPick: (cell) =>
      cell && screening.followsClicks.value ? screening.toggleLike(cell) : commit({ cell }),
    describe(index) {
      const value = colours?.scale.text(layer?.values[index] ?? Number.NaN);
      return [cellName(market.features[index]), ...(layer ? [`${layer.label}: ${value}`] : [])];
    },
    outlined: market.features
      .filter(({ properties }) => like.includes(properties.geoid))
      .map(({ geometry }) => ["liked", geometry]),
    occupied: best,
    minor: [],
    markers: [
      html`<${Pins} points=${market.stores} kindOf=${storeKind} titleOf=${storeName} />`,
      // The best lies on top.
      best.toReversed().map(
        (cell) =>
          html`<${Pin} kind="pick over-cells" point=${cell} title="${markOf(cell)}: ${cell.label}">
            ${markOf(cell)}
          <//>`,
      ),
    ],
    card: selected && html`<${CellCard} cell=${selected} />`,
  };
}

/** @param {unknown} _ @param {boolean} crowded */
const storeKind = (_, crowded) => classes("existing over-cells", crowded && "small");

/** @param {Market["stores"][number]} store */
const storeName = ({ name, id }) => name || id;

/** @param {Area} cell */
function cellName(cell) {
  const { lon, lat } = middleOf(cell);
  return cell.properties.place ?? `${lat.toFixed(3)}, ${lon.toFixed(3)}`;
}
