/** Which stores a plan may close or move, and how many. */

/** @import { Group } from "./form.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import { Button, Checkbox, Select } from "../../ui/controls.js";
import { CountInput } from "../../ui/fields.js";
import { counted } from "../../ui/format.js";
import { closedIds } from "../../view/rules.js";
import { MARGIN, Needs } from "../needs.js";
import { isSet, useBinding } from "./limits.js";

const WHICH = [
  ["none", "None"],
  ["any", "Any store"],
  ["chosen", "Only those that I choose"],
];

/** @type {Group} */
export const closures = {
  title: "Closures and moves",
  says({ plan }) {
    const { may_close: may, min_closures: least, max_closures: most } = plan.rules.value;
    return [
      may && `${may === "any" ? "any store" : counted(may.length, "store")} may close`,
      least && `at least ${counted(least, "closure")}`,
      isSet(most) && `at most ${counted(most, "closure")}`,
    ];
  },
  Fields: Closures,
};

function Closures() {
  const [{ view, plan, commit }, market, bound] = [useApp(), useMarket(), useBinding()];
  const { may_close: may, keep_open: kept } = view.value.rules ?? {};
  const which = Array.isArray(may) ? "chosen" : (may ?? "none");
  const closed = closedIds(view.value);
  const stores = market.stores
    .filter(({ id }) => !closed.has(id) && !kept?.includes(id))
    .map(({ id, name }) => [id, name || id])
    .sort(([, one], [, other]) => one.localeCompare(other));
  /** @param {string} to */
  function choose(to) {
    if (to !== "none") plan.setRules({ may_close: to === "any" ? "any" : [] });
    else
      plan.setRules({ may_close: null, min_closures: null, max_closures: null, keep_open: null });
  }
  const boxes =
    Array.isArray(may) &&
    stores.map(([id, name]) => {
      const others = may.filter((one) => one !== id);
      const toggle = (/** @type {boolean} */ on) =>
        plan.setRules({ may_close: on ? [...others, id] : others });
      return html`<${Checkbox} key=${id} checked=${may.includes(id)} onToggle=${toggle}>${name}<//>`;
    });
  const bySales = which !== "none" && plan.objective.value.includes("revenue");
  const saving = market.margin
    ? html`<p class="needs hint spread across">
        Revenue counts no saving from a closure.
        <${Button} class="small" onClick=${() => commit({ objective: "profit" })}>Plan for profit<//>
      </p>`
    : html`<${Needs} subject="Counting what a closure saves needs" lack=${MARGIN} />`;
  return html`<div class="editor">
    <div class="across">
      <${Select} label="Stores that may close or move" value=${which} options=${WHICH}
        onChoose=${choose} />
    </div>
    ${boxes && html`<div class="ticks across" role="group" aria-label="Stores that may close">${boxes}</div>`}
    ${
      plan.rules.value.may_close &&
      html`<${CountInput} label="Fewest closures" placeholder="0" ...${bound("min_closures")} />
        <${CountInput} label="Most closures" placeholder="No limit" ...${bound("max_closures")} />`
    }
    ${
      which === "any" &&
      html`<div class="across">
        <${Select} label="Keep a store open" value="" options=${[["", "Choose…"], ...stores]}
          onChoose=${(/** @type {string} */ id) => id && plan.keepOpen(id, true)} />
      </div>`
    }
    ${bySales && saving}
    <p class="hint across">A closure with an opening nearby is a move.</p>
  </div>`;
}
