/** Budgets by year, and the terms on which a plan's cash is valued. */

/** @import { Group } from "./form.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import { TermsFields, termsInWords } from "../../scenarios/terms.js";
import { Select } from "../../ui/controls.js";
import { inPercent, MoneyInput, PercentInput, typedMoney } from "../../ui/fields.js";
import { counted, parseMoney } from "../../ui/format.js";
import { total } from "../../view/rules.js";
import { YEARS } from "../../view/view.js";
import { lackOf, MARGIN, Needs } from "../needs.js";
import { isSet, useBinding } from "./limits.js";

/** @type {Group} */
export const years = {
  title: "Budgets by year",
  says: ({ plan }) => [plan.rules.value.yearly_budgets?.map(typedMoney).join(" + ")],
  Fields: Years,
};

function Years() {
  const [{ plan }, { margin }] = [useApp(), useMarket()];
  const budgets = plan.rules.value.yearly_budgets ?? [];
  if (!margin && !budgets.length) {
    return html`<div class="editor"><${Needs} subject="Planning by year needs" lack=${MARGIN} /></div>`;
  }
  /** The budget in the box is shared out evenly, to the dollar. @param {string} text */
  function spread(text) {
    const number = Number(text);
    const whole = budgets.length ? total(budgets) : (parseMoney(plan.budgetText.value) ?? 0);
    const each = Math.floor(whole / number);
    const shares = YEARS.slice(0, number).map((year) =>
      year > 1 ? each : whole - each * (number - 1),
    );
    plan.setRules({ yearly_budgets: number > 1 ? shares : null });
  }
  const boxes = budgets.map(
    (budget, at) => html`<${MoneyInput} label="Year ${at + 1}" value=${budget}
      onSet=${(/** @type {number | null} */ to) => plan.setRules({ yearly_budgets: budgets.with(at, to ?? 0) })} />`,
  );
  return html`<div class="editor">
    <div class="across">
      <${Select} label="Plan over" value=${String(budgets.length || 1)} onChoose=${spread}
        options=${YEARS.map((year) => [String(year), counted(year, "year")])} />
    </div>
    ${boxes}
    <p class="hint across">
      Several years are planned for the best NPV. Unspent money does not carry over.
    </p>
  </div>`;
}

/** @type {Group} */
export const cash = {
  title: "Cash terms",
  says({ view, plan }) {
    const hurdle = plan.rules.value.hurdle_rate;
    const terms = termsInWords(view.value.terms).map(
      ({ words }) => words[0].toLowerCase() + words.slice(1),
    );
    return [...terms, isSet(hurdle) && `hurdle rate ${inPercent(hurdle)}%`];
  },
  Fields() {
    const app = useApp();
    const lack = lackOf(app);
    return html`
      ${lack && html`<div class="editor"><${Needs} subject="Cash flows need" lack=${lack} /></div>`}
      <${TermsFields} />
      ${
        app.shows("plan") &&
        html`<div class="editor">
          <${HurdleRate} />
          <p class="hint">With a fit, each pick has its chance of earning this much.</p>
        </div>`
      }`;
  },
};

export function HurdleRate() {
  const { view, plan } = useApp();
  const usual = view.value.terms?.discount_rate ?? plan.choices.value?.terms.discount_rate;
  return html`<${PercentInput} label="Hurdle rate, %" max="99" usual=${usual}
    ...${useBinding()("hurdle_rate")} />`;
}
