/** On the right: what the layer goes by, and its best cells. */

/** @import { Market } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
/** @import { Ranking } from "./types.js" */
import { reveal } from "../map/camera.js";
import { market } from "../state/data.js";
import { commit, state } from "../state/store.js";
import { button, checkbox, field, select, staleIf, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, counted, titled } from "../ui/format.js";
import {
  canLeaveOut,
  currentRanking,
  followsClicks,
  isWeighted,
  needsCells,
  ranking,
  screenLayer,
} from "./data.js";
import { NUMBERED } from "./scene.js";
import { fixed } from "./verdicts.js";
import { weightSliders } from "./weights.js";

/** @type {Tab} */
export const areasTab = {
  id: "scout",
  label: () => "Areas to scout",
  body: () => {
    const [here, found, layer] = [market.value, currentRanking(), screenLayer()];
    if (!here) return null;
    const { unserved } = state.view;
    return h(
      "div.scroll",
      {},
      h(
        "div.basis",
        {},
        layer === "hot_spots" && spotField(here),
        isWeighted() && weightSliders(here),
        followsClicks() && likeness(here),
        canLeaveOut() &&
          checkbox(`Leave out ${servedCells(here)}`, unserved, (on) => commit({ unserved: on })),
      ),
      found ? list(found) : !needsCells() && !ranking.error && waiting("Ranking…"),
    );
  },
};

/** The cells that the list can leave out. @param {Market} here */
export function servedCells({ screening }) {
  return `cells with ${screenLayer() === "overlay" ? "independent shops" : screening.target_label}`;
}

/** @param {Market} here */
function spotField({ screening }) {
  /** @type {[string, string][]} */
  const options = Object.entries(screening.fields).map(([name, label]) => [name, titled(label)]);
  const scores = screening.methods.filter((method) => method !== "overlay");
  for (const method of scores) options.push([method, `Scores of the ${method} engine`]);
  const choose = (/** @type {string} */ name) => commit({ hot: name || null });
  const choices = select(state.view.hot ?? "", [["", "Overlay scores"], ...options], choose);
  return field("Clusters of", choices);
}

/** @param {Market} here */
function likeness({ screening }) {
  const { length } = state.view.like;
  const usual = screening.shops ? `Like the cells with ${screening.target_label}.` : "";
  return h(
    "div.chosen-cells",
    {},
    h(
      "p",
      { role: "status" },
      h("strong", {}, length ? `Like ${counted(length, "chosen cell")}.` : usual),
      length ? " Click cells to add or remove them." : " Click cells to find their look-alikes.",
    ),
    length > 0 && button("Clear", () => commit({ like: [] }), { class: "small" }),
  );
}

/** @param {Ranking} found */
function list({ hexes }) {
  if (!hexes.length) return h("p.aside.hint", {}, "No cell is left.");
  const rows = hexes.map((cell, index) => {
    function onclick() {
      commit({ cell: cell.h3 });
      reveal(cell);
    }
    return h(
      "li",
      { class: cell.h3 === state.view.cell ? "open" : null },
      h(
        "button.row",
        { type: "button", "data-cell": cell.h3, title: cell.why, onclick },
        h("span.badge", { class: index < NUMBERED ? "pick" : "plain" }, index + 1),
        h("span.naming", {}, h("span.name", {}, cell.label), h("span.hint", {}, contentsOf(cell))),
        h("span.figures", {}, h("span.amount", {}, figureOf(cell))),
      ),
    );
  });
  return h("ol.rows.scouted", { id: "scouted", class: staleIf(ranking) }, rows);
}

/** @param {Ranking["hexes"][number]} cell */
export function contentsOf({ pop, n_shops }) {
  return `${pop === null ? "" : `${count(pop)} people · `}${counted(n_shops, "shop")}`;
}

/** @param {Ranking["hexes"][number]} cell */
export function figureOf({ score, z, significant, votes }) {
  const layer = screenLayer();
  if (layer === "population") return null;
  if (layer === "agreement") return counted(votes ?? 0, "method");
  if (layer !== "hot_spots") return fixed(score, layer === "overlay" ? 2 : 3);
  return `${significant ? "" : "not significant, "}z ${fixed(z, 2)}`;
}
