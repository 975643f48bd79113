/** The terms of the cash flows, which a scenario and a plan share. */

/** @import { InputChange } from "../ui/controls.js" */
/** @import { Terms } from "../view/view.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Input } from "../ui/controls.js";
import { asShare, CountInput, inPercent, PercentInput } from "../ui/fields.js";
import { counted, day } from "../ui/format.js";
import { given } from "../view/rules.js";

const RAMP = String.raw`\s*\d*\.?\d+\s*%?(\s*,\s*\d*\.?\d+\s*%?)*\s*`;

/** @param {number} share */
const rate = (share) => `${inPercent(share)}%`;

/** @type {{[T in keyof Terms]-?: (value: any) => string}} */
const IN_WORDS = {
  discount_rate: (share) => `Discount rate ${rate(share)}`,
  horizon_years: (years) => `Horizon of ${counted(years, "year")}`,
  tax_rate: (share) => `Tax ${rate(share)}`,
  growth: (share) => `Demand grows ${rate(share)} a year`,
  cost_growth: (share) => `Costs grow ${rate(share)} a year`,
  ramp_up: (shares) => (shares.length ? `Ramp-up ${shares.map(rate).join(", ")}` : "No ramp-up"),
  start_date: (date) => `Year 1 starts on ${day(date)}`,
};

/** Each term that is set, with its words. @param {Terms | null} terms */
export const termsInWords = (terms) =>
  /** @type {[keyof Terms, unknown][]} */ (Object.entries(terms ?? {})).map(([term, value]) => ({
    term,
    words: IN_WORDS[term](value),
  }));

/** @param {Terms | null} terms @param {Terms} changes */
export const withTerms = (terms, changes) => ({
  terms: given({ ...terms, ...changes }, ["ramp_up"]),
});

export function TermsFields() {
  const { view, commit, plan } = useApp();
  const [terms, usual] = [view.value.terms ?? {}, plan.choices.value?.terms];
  const set = (/** @type {Terms} */ changes) => commit(withTerms(view.value.terms, changes));
  /** @param {"discount_rate" | "tax_rate" | "growth" | "cost_growth"} term */
  const share = (term) => ({
    value: terms[term],
    usual: usual?.[term],
    onSet: (/** @type {number | null} */ to) => set({ [term]: to }),
  });
  /** @param {InputChange} event */
  function setRamp({ currentTarget: box }) {
    if (!box.reportValidity()) return;
    const shares = box.value.split(",").map((text) => asShare(Number.parseFloat(text)));
    set({ ramp_up: box.value ? shares : null });
  }
  /** @param {InputChange} event */
  const setStart = ({ currentTarget: box }) =>
    box.validity.valid && set({ start_date: box.value || null });
  return html`<div class="editor">
    <${CountInput} label="Horizon, years" min="1" max="40" value=${terms.horizon_years}
      placeholder=${usual?.horizon_years}
      onSet=${(/** @type {number | null} */ to) => set({ horizon_years: to })} />
    <${PercentInput} label="Discount rate, %" ...${share("discount_rate")} />
    <${PercentInput} label="Tax on profit, %" ...${share("tax_rate")} />
    <${PercentInput} label="Growth of demand, % a year" min="-50" ...${share("growth")} />
    <${PercentInput} label="Growth of costs, % a year" min="-50" ...${share("cost_growth")} />
    <${Input} label="Year 1 starts on" type="date" min="1900-01-01" max="2200-12-31"
      value=${terms.start_date ?? ""} onChange=${setStart} />
    <div class="across">
      <${Input} label="A new store's first years, % of mature sales" type="text" pattern=${RAMP}
        title="A figure for each year, such as 60, 85" onChange=${setRamp}
        value=${terms.ramp_up?.map(inPercent).join(", ") ?? ""}
        placeholder=${usual?.ramp_up.map(inPercent).join(", ") || "100"} />
    </div>
    <p class="hint across">A blank keeps the market's own. With no date, year 1 starts today.</p>
  </div>`;
}
