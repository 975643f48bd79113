/** The capacity that a plan may buy. */

/** @import { Capacity } from "../../supply/capacity-fields.js" */
/** @import { Group } from "./form.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import { capacityName, capacityTerms, NewCapacity } from "../../supply/capacity-fields.js";
import { focusSoon } from "../../ui/browser.js";
import { Checkbox, IconButton } from "../../ui/controls.js";
import { counted } from "../../ui/format.js";
import { NeedsTable } from "../needs.js";

/** @type {Group} */
export const capacity = {
  title: "Capacity to buy",
  says({ plan }) {
    const { capacity_options: own, imported_capacity_options: kept } = plan.rules.value;
    return [kept && "our kept capacity options", own && counted(own.length, "capacity option")];
  },
  Fields: Options,
};

function Options() {
  const [{ rules, setRules, choices }, market] = [useApp().plan, useMarket()];
  if (!market.centers.length) {
    return html`<div class="editor">
      <${NeedsTable} kind="centers" says="With no distribution centers, supply has no limit." />
    </div>`;
  }
  const [own, kept] = [rules.value.capacity_options ?? [], choices.value?.capacity_options ?? []];
  const offered = rules.value.imported_capacity_options ?? false;
  /** @param {Capacity} one @param {number | null} at its place among `own` */
  function row(one, at) {
    const name = capacityName(market, one);
    function remove() {
      setRules({ capacity_options: own.filter((_, other) => other !== at) });
      focusSoon("#rules > summary");
    }
    return html`<li class="inline">
      <span class="naming"><span class="name">${name}</span><span class="hint">${capacityTerms(one)}</span></span>
      ${at !== null && html`<${IconButton} icon="close" label="Remove ${name}" onClick=${remove} />`}
    </li>`;
  }
  const rows = [...(offered ? kept : []).map((one) => row(one, null)), ...own.map(row)];
  return html`<div class="editor">
    <p class="hint across">The plan buys an option whole, from the same budget, if that pays.</p>
    ${
      (kept.length > 0 || offered) &&
      html`<div class="across">
        <${Checkbox} checked=${offered}
          onToggle=${(/** @type {boolean} */ on) => setRules({ imported_capacity_options: on })}>
          Offer our ${counted(kept.length, "kept option")}
        <//>
      </div>`
    }
    ${rows.length > 0 && html`<ul class="options across">${rows}</ul>`}
    <${NewCapacity} action="Offer this option"
      onAdd=${(/** @type {(typeof own)[number]} */ one) => setRules({ capacity_options: [...own, one] })} />
  </div>`;
}
