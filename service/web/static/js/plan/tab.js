/** "Plan": a budget, a goal and any rules in, and the decisions with their worth and proof out. */

/** @import { App } from "../app.js" */
/** @import { Printable } from "../export/state.js" */
/** @import { InputChange } from "../ui/controls.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { View } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { PrintButton, WorkbookButton } from "../export/menu.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, IconButton } from "../ui/controls.js";
import { Facts, Refusal } from "../ui/figures.js";
import { classes, parseMoney, shortDollars, titled } from "../ui/format.js";
import { LongProgress } from "../ui/long-progress.js";
import { total } from "../view/rules.js";
import { MARGIN, Needs } from "./needs.js";
import { PlanResult } from "./result.js";
import { PlanRules } from "./rules/form.js";
import { MarkedSites } from "./rules/marked.js";
import { planScene } from "./scene.js";

/** @param {App} app @returns {Printable} */
const packOf = ({ plan }) => ({
  title: "Plan pack",
  operation: "find_sites",
  args: plan.shownArgs.value,
});

/** @type {Tab} */
export const planTab = {
  id: "plan",
  Label: () => "Plan",
  printables: (app) => [packOf(app)],
  scene: planScene,
  Body: Planning,
};

function Planning() {
  const { view, plan } = useApp();
  const asked = view.value.budget !== null;
  return html`
    <${BudgetForm} /><${Goal} />
    <div class="scroll planning">
      <${PlanRules} /><${MarkedSites} />
      <${asked ? PlanResult : Introduction} />
    </div>
    <div class="under-way">
      <${LongProgress} of=${plan.searching} start="Start the search">Searching for sites…<//>
    </div>
    ${asked && html`<${Actions} />`}`;
}

function BudgetForm() {
  const { plan } = useApp();
  const [years, text] = [plan.rules.value.yearly_budgets, plan.budgetText.value];
  const refused = !years && (plan.typed.value?.refused ?? false);
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    plan.typed.value = { text: currentTarget.value, refused };
  }
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    const wanted = years ? total(years) : parseMoney(text);
    plan.typed.value = years ? null : { text, refused: wanted === null };
    if (wanted !== null) plan.find(wanted);
  }
  return html`<form class="budget aside inline wrapping" onSubmit=${onSubmit}>
    <label for="budget">${years ? "All years" : "Budget"}</label>
    <input id="budget" type="text" autocomplete="off" maxlength="24" value=${text}
      readonly=${Boolean(years)} aria-invalid=${refused} onInput=${onInput} />
    <button type="submit" class=${classes("button", !plan.shown.value && "primary")}>
      Find sites
    </button>
    ${refused && html`<${Refusal}>Give dollars, such as 10M or 750k.<//>`}
  </form>`;
}

function Goal() {
  const [{ commit, plan }, { margin }] = [useApp(), useMarket()];
  const [objective, years] = [plan.objective.value, plan.rules.value.yearly_budgets];
  /** @type {[View["objective"], string, unknown][]} */
  const goals = [
    [objective === "revenue" ? "revenue" : "calendar_revenue", "Most revenue", years],
    ["profit", "Most profit", years || !margin],
    ["npv", "Best NPV", !margin],
  ];
  const buttons = goals.map(
    ([id, label, off]) => html`<${Button} aria-pressed=${id === objective} off=${Boolean(off)}
      title=${years && off ? "Budgets by year are planned for NPV" : null}
      onClick=${() => commit({ objective: id })}>${label}<//>`,
  );
  return html`<div class="goal stack">
    <div class="segmented" role="group" aria-label="Plan for">${buttons}</div>
    <${Needs} subject="Profit and NPV need" lack=${margin ? null : MARGIN} />
  </div>`;
}

function Introduction() {
  const [{ plan }, { formats }] = [useApp(), useMarket()];
  const { costs } = plan.rules.value;
  return html`<div class="aside stack">
    <p>
      Finds the stores that add the most to this scenario, allowing for competitors, our own stores
      and what the centers can ship. It then proves how near the best that is.
    </p>
    <p class="hint">Click the map to require a store there, or to rule a place out.</p>
    <h2>What a store costs to open</h2>
    <${Facts}
      rows=${formats.map(({ name, cost }) => [titled(name), shortDollars(costs?.[name] ?? cost)])} />
  </div>`;
}

function Actions() {
  const app = useApp();
  const { shown, quick, adopt } = app.plan;
  const plan = quick.fresh && !app.previewing.value ? shown.value : null;
  const acts = plan && plan.picks.length + plan.closures.length + plan.expansions.length;
  function take() {
    if (plan) adopt(plan);
    focusSoon("#tab-stores");
  }
  function discard() {
    app.commit({ budget: null });
    focusSoon("#budget");
  }
  return html`<div class="panel-foot aside inline wrapping">
    <${Button} class="primary" off=${!acts} onClick=${take}>Adopt this plan<//>
    <${PrintButton} printable=${packOf(app)} title="Print the plan pack">Print<//>
    <${WorkbookButton} printable=${packOf(app)} title="Plan pack in Excel">Excel<//>
    <${IconButton} icon="bin" label="Discard" onClick=${discard} />
  </div>`;
}
