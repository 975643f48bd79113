/** The card of the selected cell. */

/** @import { Ground, Market } from "../api/types.js" */
/** @import { Profile } from "./types.js" */
import { card } from "../map/card.js";
import { commit, state } from "../state/store.js";
import { button, staleIf, table, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, dollars, percent, titled } from "../ui/format.js";
import { followsClicks, NAMES, profile, screenLayer, toggleLike } from "./data.js";
import { fixed } from "./verdicts.js";

/** @param {Market} here @param {Ground} ground */
export function cellCard(here, ground) {
  const { cell } = state.view;
  if (!cell) return null;
  const area = ground.features.find(({ properties }) => properties.geoid === cell);
  const found = profile.args?.h3 === cell ? profile.value : null;
  return card(
    { kind: "cell", area, title: found?.label ?? "Cell", under: cell },
    () => commit({ cell: null }),
    found
      ? [figures(here, found), h("div.card-foot", {}, likeButton(cell))]
      : !profile.error && waiting("Loading…"),
  );
}

/** @param {Market} here @param {Profile} found */
function figures({ screening }, { scores, ranks, why, fields, percentiles }) {
  const reason = why[screenLayer()];
  const chosen = profile.args.query.length > 0;
  // The Learned layer goes by the shops, whichever cells are chosen.
  const methods = Object.keys(scores).filter((method) => !chosen || method !== "learned");
  const scored = methods.map((method) => [
    method === "open" ? `Like the ${chosen ? "chosen" : "shops'"}` : NAMES[method],
    fixed(scores[method], method === "overlay" ? 2 : 3),
    scores[method] !== null && ranks[method] === null
      ? h("abbr", { title: "Left out of the list" }, "out")
      : fixed(ranks[method], 0),
  ]);
  const known = Object.entries(screening.fields).map(([name, label]) => [
    titled(label),
    written(name, fields[name]),
    fixed(percentiles[name], 0),
  ]);
  return h(
    "div.scroll",
    { class: staleIf(profile), tabindex: 0, role: "group", "aria-label": "The cell's figures" },
    table(["Method", "Score", "Rank"], scored),
    reason && h("p.hint", {}, reason),
    table(["Field", "Value", h("abbr", { title: "Percentile among the cells" }, "Pctl")], known),
  );
}

/** @param {string} name @param {number | null} value */
function written(name, value) {
  if (value === null) return "–";
  if (name.includes("share")) return percent(value);
  return name === "demand" || name === "med_hh_income" ? dollars(value) : count(value);
}

/** @param {string} cell */
function likeButton(cell) {
  const small = { class: "small" };
  if (!followsClicks()) {
    const find = () => commit({ screen: "open", like: [cell], cell: null });
    return button("Find look-alikes", find, small);
  }
  const label = state.view.like.includes(cell) ? "Remove from the chosen" : "Add to the chosen";
  return button(label, () => toggleLike(cell), small);
}
