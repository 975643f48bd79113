/** Who lives within 5, 10 and 15 minutes of the chosen store. */

import { closeIn } from "../map/camera.js";
import { around, ringsOf } from "../map/zones.js";
import { areas } from "../state/data.js";
import { state } from "../state/store.js";
import { amount, table, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";

/** The caveats that concern these areas. The header has those of the whole market. */
const OF_AREAS = [
  "straight_line_minutes",
  "empty_areas",
  "areas_left_out",
  "snapped_to_zone",
  "far_from_road",
];

/** The store whose areas the camera has been shown. @type {string | null} */
let framed = null;

/** Look at an existing store's areas when they come. A proposed one may be in mid-drag. */
export function followAreas() {
  const { store } = state.view;
  if (store === null) framed = null;
  if (store === framed || areas.fresh?.store !== store) return;
  framed = store;
  const geometry = areas.fresh.areas.at(-1)?.outline;
  if (geometry) closeIn(around(ringsOf({ geometry }).flat()));
}

/** @param {string} store its id */
export function tradeAreas(store) {
  const found = areas.args?.store === store ? areas.value : null;
  /** @param {import("../ui/dom.js").Child} body */
  const box = (body) => h("div.across.areas", { id: "areas" }, body);
  if (areas.error) return box(h("p.hint", {}, `No drive times. ${areas.error.message}`));
  if (!found) return box(waiting("Finding drive times…"));
  const rows = found.areas.map(({ minutes, population, demand, captured }, at) => [
    h("span.key", { class: `area-${at}` }, `${minutes} min`),
    population === null ? "–" : h("span", { "data-figure": "people" }, count(population)),
    amount(demand, "demand"),
    captured === null ? "–" : amount(captured),
  ]);
  const travel = found.travel === "straight" ? [] : found.sources;
  const notes = [
    ...travel.filter(({ code }) => code === "travel"),
    ...found.caveats.filter(({ code }) => OF_AREAS.includes(code)),
  ];
  return box([
    table(["Drive time", "People", "Demand", "It takes"], rows),
    notes.map(({ message }) => h("p.hint", {}, message)),
  ]);
}
