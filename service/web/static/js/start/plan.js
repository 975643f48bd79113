/** The last step: a budget, with which the Plan tab opens. */

/** @import { InputChange } from "../ui/controls.js" */
import { useApp, useMarket } from "../context.js";
import { batch, html, useSignal } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { roundStep } from "../ui/chart.js";
import { Button, Field } from "../ui/controls.js";
import { Refusal } from "../ui/figures.js";
import { parseMoney, shortDollars } from "../ui/format.js";
import { Status, StepFrame, stepTab } from "./step.js";

/** The box suggests a round sum for about this many stores. */
const SUGGESTED_STORES = 5;

export const planStep = stepTab("plan", "First plan", Budget);

function Budget() {
  const [{ view, commit, show, setup }, { formats }] = [useApp(), useMarket()];
  const { typed, todo, missing, go } = setup;
  const refused = useSignal(false);
  const cheapest = Math.min(...formats.map(({ cost }) => cost));
  const suggested = view.value.budget ?? roundStep(Math.max(cheapest, 1) * SUGGESTED_STORES);
  const text = typed.value.budget ?? shortDollars(suggested);
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    typed.value = { ...typed.value, budget: currentTarget.value };
  }
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    const budget = parseMoney(text);
    refused.value = !budget;
    if (!budget) return;
    batch(() => {
      commit({ budget });
      show("plan");
    });
    focusSoon("#tab-plan");
  }
  const action = html`<button type="submit" form="first-plan" class="button primary">
    Find the best sites
  </button>`;
  return html`<${StepFrame} step="plan" title="How much can you spend on new stores?" action=${action}>
    <form id="first-plan" class="costs" onSubmit=${onSubmit}>
      <${Field} label="Budget">
        <input type="text" autocomplete="off" maxlength="24" value=${text}
          aria-invalid=${refused.value} onInput=${onInput} />
      <//>
    </form>
    ${refused.value && html`<${Refusal}>Give dollars, such as 10M or 750k.<//>`}
    <p>
      A store costs ${formats.length > 1 ? "from " : ""}${shortDollars(cheapest)} to open. The plan
      picks the sites that add the most, after what they take from your own stores. You can then
      print it as a pack for the committee.
    </p>
    ${todo.value.map(
      (step) => html`<${Status} done=${false}>
        ${missing.value[step]}. <${Button} class="small" onClick=${() => go(step)}>Go to that step<//>
      <//>`,
    )}
  <//>`;
}
