/** A plan's rules, folded away in groups. Each group says what is set in it. */

/** @import { App } from "../../app.js" */
/** @import { Children } from "../../preact.js" */
import { useApp } from "../../context.js";
import { html } from "../../preact.js";
import { focusSoon } from "../../ui/browser.js";
import { Button } from "../../ui/controls.js";
import { Fold } from "../../ui/fields.js";
import { joined } from "../../ui/format.js";
import { capacity } from "./capacity.js";
import { closures } from "./closures.js";
import { limits, spacing } from "./limits.js";
import { cash, years } from "./money.js";
import { search } from "./search.js";
import { formats, territories, where } from "./where.js";

/**
 * @typedef {object} Group
 * @property {string} title
 * @property {(app: App) => unknown[]} says a few words for each rule of it that is set
 * @property {() => Children} Fields
 */

export const PlanRules = () =>
  html`<${Rules} offers="Where, how many, closures, years"
    groups=${[where, formats, spacing, limits, closures, capacity, years, cash, territories, search]} />`;

/** Those that also decide how many more stores there is room for. */
export const WhitespaceRules = () =>
  html`<${Rules} offers="Where, formats, spacing"
    groups=${[where, formats, spacing, cash, territories]} />`;

/** @param {{groups: Group[], offers: string}} props */
function Rules({ groups, offers }) {
  const app = useApp();
  const said = groups.map(({ says }) => says(app).filter(Boolean));
  const set = said.flat();
  const { rules, terms } = app.view.value;
  const folds = groups.map(
    ({ title, Fields }, at) =>
      html`<${Fold} key=${title} title=${title} says=${joined(said[at], ", ")}><${Fields} /><//>`,
  );
  function clear() {
    app.commit({ rules: null, terms: null });
    focusSoon("#rules > summary");
  }
  const summary = set.length
    ? html`<span class="count">${set.length} set</span> ${joined(set, ", ")}`
    : offers;
  return html`<${Fold} id="rules" title="Rules" says=${summary}>
    ${folds}
    <div class="aside">
      <${Button} class="small" off=${!rules && !terms} onClick=${clear}>Clear all rules<//>
    </div>
  <//>`;
}
