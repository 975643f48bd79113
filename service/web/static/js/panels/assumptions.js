/** The nine assumptions, each with what it means. */

/** @import { Market } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
import { market } from "../state/data.js";
import { changedAssumptions, withAssumption } from "../state/edits.js";
import { commit, preview, state } from "../state/store.js";
import { ASSUMPTIONS } from "../state/view.js";
import { button, numberInput, slider } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @type {Record<string, string>} */
const LABELS = {
  base_spend: "Base spend",
  income_elasticity: "Income elasticity",
  child_boost: "Child boost",
  critical_mass: "Critical mass",
  specialty_affinity: "Specialty affinity",
  beta: "Distance (beta)",
  alpha: "Size (alpha)",
  max_km: "Reach (km)",
  outside_option: "Outside option",
};

const changes = () => (market.value ? changedAssumptions(market.value).length : 0);
const restore = () => commit({ assumptions: null });

/** @type {Tab} */
export const assumptionsTab = {
  id: "assumptions",
  label: () => ["Assumptions", changes() > 0 && h("span.count", {}, `${changes()} changed`)],
  tools: () =>
    button([icon("reset"), "Restore defaults"], restore, {
      class: "quiet",
      off: !state.view.assumptions,
    }),
  body: () => {
    const here = market.value;
    return h(
      "div.scroll.assumptions",
      {},
      here && ASSUMPTIONS.map((name) => assumption(here, name)),
    );
  },
};

/** @param {Market} here @param {string} name */
function assumption(here, name) {
  const { meaning, usual } = here.assumptions[name];
  const own = here.defaults[name];
  const value = state.view.assumptions?.[name] ?? own;
  const [min, max] = [Math.min(usual[0], own), Math.max(usual[1], own)];
  const step = Number(`1e${Math.floor(Math.log10((max - min) / 15))}`);
  const described = { "aria-describedby": `meaning-${name}` };
  return h(
    "div.assumption",
    { class: value === own ? null : "changed" },
    h("label", { for: name, title: `${name}, by default ${own}` }, LABELS[name]),
    slider(
      value,
      (to) => preview(withAssumption(here, name, to)),
      (to) => commit(withAssumption(here, name, to), name),
      { min, max, step, "aria-label": `${LABELS[name]} slider`, ...described },
    ),
    numberInput(value, (to) => commit(withAssumption(here, name, to)), { id: name, ...described }),
    h("p.hint", { id: `meaning-${name}` }, meaning),
  );
}
