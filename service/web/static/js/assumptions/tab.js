/** The assumptions, each with what it means. */

/** @import { Market } from "../api/types.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { Assumption, View } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { IconButton, NumberInput, Slider } from "../ui/controls.js";
import { classes } from "../ui/format.js";
import { ASSUMPTIONS, assumptionsOf } from "../view/view.js";

/** @param {Market} market @param {View} view */
export const changedAssumptions = ({ defaults }, { assumptions }) =>
  ASSUMPTIONS.filter((name) => (assumptions?.[name] ?? defaults[name]) !== defaults[name]);

/** @type {Tab} */
export const assumptionsTab = {
  id: "assumptions",
  Label() {
    const { market, view } = useApp();
    const changes = market.value ? changedAssumptions(market.value, view.value).length : 0;
    return html`Assumptions${changes > 0 && html`<span class="count" title="Changed">${changes}</span>`}`;
  },
  printables: ({ outcome }) => [
    { title: "Scenario", operation: "what_if", args: outcome.freshArgs },
  ],
  Tools() {
    const { view, commit } = useApp();
    const restore = () => commit({ assumptions: null });
    return html`<${IconButton} icon="reset" label="Restore defaults" off=${!view.value.assumptions}
      onClick=${restore} />`;
  },
  Body: () =>
    html`<div class="scroll assumptions">
      ${ASSUMPTIONS.map((name) => html`<${AssumptionField} name=${name} />`)}
    </div>`,
};

/** @param {{name: Assumption}} props */
function AssumptionField({ name }) {
  const { view, preview, commit } = useApp();
  const market = useMarket();
  const { label, meaning, usual } = market.assumptions[name];
  const own = market.defaults[name];
  const value = view.value.assumptions?.[name] ?? own;
  const [min, max] = [Math.min(usual[0], own), Math.max(usual[1], own)];
  const step = Number(`1e${Math.floor(Math.log10((max - min) / 15))}`);
  /**
   * Only what differs from the market's own is kept, so the rest follow a later fit.
   * @param {number} to
   */
  const setTo = (to) => ({
    assumptions: assumptionsOf({ ...view.value.assumptions, [name]: to === own ? null : to }),
  });
  return html`<div class=${classes("assumption", value !== own && "changed")}>
    <label for=${name} title="By default ${own}">${label}</label>
    <${Slider} value=${value} min=${min} max=${max} step=${step}
      aria-label="${label} slider" aria-describedby="meaning-${name}"
      onSlide=${(/** @type {number} */ to) => preview(setTo(to))}
      onCommit=${(/** @type {number} */ to) => commit(setTo(to), name)} />
    <${NumberInput} id=${name} value=${value} aria-describedby="meaning-${name}"
      onCommit=${(/** @type {number} */ to) => commit(setTo(to))} />
    <p class="hint" id="meaning-${name}">${meaning}</p>
  </div>`;
}
