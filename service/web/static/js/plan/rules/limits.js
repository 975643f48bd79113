/** How near to our stores a plan may open, and how many stores. */

/** @import { Group } from "./form.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import {
  CountInput,
  inPercent,
  MoneyInput,
  OptionalNumber,
  PercentInput,
  typedMoney,
} from "../../ui/fields.js";
import { counted } from "../../ui/format.js";
import { given } from "../../view/rules.js";
import { lower } from "./where.js";

/** @param {unknown} value @returns {value is number} */
export const isSet = (value) => typeof value === "number";

/**
 * Gives the props that bind a box to a rule.
 * @returns {(rule: "min_spacing_km" | "max_store_loss" | "max_picks" | "min_gain" | "min_closures" | "max_closures" | "hurdle_rate") => object}
 */
export function useBinding() {
  const { rules, setRules } = useApp().plan;
  return (rule) => ({
    value: rules.value[rule],
    onSet: (/** @type {number | null} */ to) => setRules({ [rule]: to }),
  });
}

/** @type {Group} */
export const spacing = {
  title: "Protect our stores",
  says({ plan }) {
    const { min_spacing_km: km, max_store_loss: loss } = plan.rules.value;
    return [km && `${km} km apart`, isSet(loss) && `none loses over ${inPercent(loss)}%`];
  },
  Fields() {
    const bound = useBinding();
    return html`<div class="editor">
      <${OptionalNumber} label="Least distance from a store of ours, km" max="20000"
        placeholder="None" ...${bound("min_spacing_km")} />
      <${PercentInput} label="Most of its sales that a store may lose, %" placeholder="No limit"
        ...${bound("max_store_loss")} />
    </div>`;
  },
};

/** @type {Group} */
export const limits = {
  title: "How many stores",
  says({ plan }) {
    const { max_picks, max_stores, min_gain } = plan.rules.value;
    return [
      isSet(max_picks) && (max_picks ? `at most ${counted(max_picks, "store")}` : "no new stores"),
      ...Object.entries(max_stores ?? {}).map(([name, most]) => `at most ${most} ${lower(name)}`),
      isSet(min_gain) && `each adds ${typedMoney(min_gain)}`,
    ];
  },
  Fields() {
    const [{ rules, setRules, choices }, { formats }] = [useApp().plan, useMarket()];
    const [bound, most] = [useBinding(), rules.value.max_stores];
    const byFormat = formats.map(
      ({ name }) => html`<${CountInput} label="Most of the format ${lower(name)}"
        placeholder="No limit" value=${most?.[name]}
        onSet=${(/** @type {number} */ to) => setRules({ max_stores: given({ ...most, [name]: to }) })} />`,
    );
    return html`<div class="editor">
      <${CountInput} label="Most new stores" max="1000" placeholder=${choices.value?.max_picks}
        ...${bound("max_picks")} />
      <${MoneyInput} label="Least that each must add" placeholder="Automatic"
        ...${bound("min_gain")} />
      ${(formats.length > 1 || most) && byFormat}
    </div>`;
  },
};
