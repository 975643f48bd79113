/** "Plan the expansion": a budget in, and numbered picks, their proof and the budget curve out. */

/** @import { Plan, PlanPick } from "../api/types.js" */
/** @import { InputChange } from "../ui/controls.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { View } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { storeKind } from "../market/names.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { roundStep } from "../ui/chart.js";
import { Button, Segmented } from "../ui/controls.js";
import { delta, Facts, Hints, indexDelta, Refusal, Waiting } from "../ui/figures.js";
import {
  classes,
  counted,
  dollars,
  joined,
  messagesOf,
  parseMoney,
  percent,
  reachMissing,
  shortDollars,
  titled,
} from "../ui/format.js";
import { BudgetCurve } from "./curve.js";
import {
  bestFirst,
  measureOf,
  neverPaysBack,
  paybackOf,
  pickName,
  WITH_THE_OTHERS,
} from "./wording.js";

/** With no plan yet, the box suggests a round sum for about this many of the dearest stores. */
const SUGGESTED_STORES = 6;

/** Caveats that change how the plan should be read. The others are about the market. */
const OWN_CAVEATS = /^(budget_|weak_fit|unfitted_|cannot_rank)/;

/** @param {Plan} plan */
const canRank = ({ caveats }) => !caveats.some(({ code }) => code === "cannot_rank");

/** @type {Tab} */
export const planTab = {
  id: "plan",
  Label: () => "Plan",
  printables: ({ plan }) => [
    { title: "Plan pack", operation: "find_sites", args: plan.proven.fresh && plan.proven.args },
  ],
  Body: () =>
    html`<${BudgetForm} /><${Objective} /><${useApp().view.value.budget === null ? Introduction : PlanResult} />`,
};

function BudgetForm() {
  const { view, commit, plan } = useApp();
  const dearest = Math.max(...useMarket().formats.map(({ cost }) => cost));
  const budget = view.value.budget ?? roundStep(dearest * SUGGESTED_STORES);
  const written =
    parseMoney(shortDollars(budget)) === budget ? shortDollars(budget) : dollars(budget);
  const { text, refused } = plan.typed.value ?? { text: written, refused: false };
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    plan.typed.value = { text: currentTarget.value, refused };
  }
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    const wanted = parseMoney(text);
    plan.typed.value = { text, refused: wanted === null };
    if (wanted !== null) commit({ budget: wanted });
  }
  return html`<form class="budget aside inline wrapping" onSubmit=${onSubmit}>
    <label for="budget">Budget</label>
    <input id="budget" type="text" autocomplete="off" maxlength="24" value=${text}
      aria-invalid=${refused} onInput=${onInput} />
    <button type="submit" class=${classes("button", !plan.shown.value && "primary")}>
      Find sites
    </button>
    ${refused && html`<${Refusal}>Give dollars, such as 10M or 750k.<//>`}
  </form>`;
}

function Objective() {
  const [{ view, commit }, { margin }] = [useApp(), useMarket()];
  const { objective } = view.value;
  if (!margin && objective !== "profit" && objective !== "npv") return null;
  const options = [
    [objective === "revenue" ? "revenue" : "calendar_revenue", "Most revenue"],
    objective === "npv" ? ["npv", "Best NPV"] : ["profit", "Most profit"],
  ];
  const choose = (/** @type {View["objective"]} */ to) => commit({ objective: to });
  return html`<div class="goal">
    <${Segmented} label="Plan for" value=${objective} options=${options} onChoose=${choose} />
  </div>`;
}

const Introduction = () =>
  html`<div class="aside stack">
    <p>
      Finds the stores that add the most to this scenario, allowing for competitors, our own stores
      and what the centers can ship. It then proves how near the best that is.
    </p>
    <h2>What a store costs to open</h2>
    <${Facts}
      rows=${useMarket().formats.map(({ name, cost }) => [titled(name), shortDollars(cost)])} />
  </div>`;

function PlanResult() {
  const app = useApp();
  const { shown, quick, adopt } = app.plan;
  const plan = shown.value;
  const notice = quick.progress?.notice;
  if (!plan) return !quick.error && html`<${Waiting} notice=${notice}>Searching for sites…<//>`;
  const current = quick.fresh && !app.previewing.value;
  const take = () => {
    adopt(plan);
    focusSoon("#tab-stores");
  };
  const discard = () => {
    app.commit({ budget: null });
    focusSoon("#budget");
  };
  const key = [
    plan.picks.length > 1 && WITH_THE_OTHERS,
    plan.picks.some(({ payback_years }) => payback_years) && "The years are its payback.",
  ];
  return html`
    <div id="plan" class=${classes("scroll", !current && "stale")}>
      <${Headline} plan=${plan} />
      <ol class="rows picks">
        ${bestFirst(plan).map((pick) => html`<${PickRow} plan=${plan} pick=${pick} />`)}
      </ol>
      <div class="aside stack">
        <${Hints} lines=${[joined(key, " "), ...messagesOf(plan.caveats, OWN_CAVEATS)]} />
      </div>
      ${canRank(plan) && html`<${BudgetCurve} plan=${plan} />`}
    </div>
    <div class="panel-foot aside inline wrapping">
      <${Button} class="primary" off=${!current || !plan.picks.length} onClick=${take}>
        Adopt this plan
      <//>
      <${Button} onClick=${discard}>Discard<//>
    </div>`;
}

/** @param {{plan: Plan}} props */
function Headline({ plan }) {
  const { proven } = useApp().plan;
  const spent = `${shortDollars(plan.spent)} of ${shortDollars(plan.budget)}`;
  const gain =
    plan.unit === "index" ? indexDelta(plan.net_new_index, "gain") : delta(plan.gain, "gain");
  const proof =
    plan === proven.fresh
      ? canRank(plan) && html`<${Proof} plan=${plan} />`
      : !proven.error &&
        html`<${Waiting} notice=${proven.progress?.notice}>Improving and proving…<//>`;
  return html`<div class="headline" role="status">
    <p class="gain">${gain ?? "No gain"}</p>
    <p class="hint">${measureOf(plan)} · ${counted(plan.picks.length, "store")}, ${spent}</p>
    ${proof}
  </div>`;
}

/** @param {{plan: Plan}} props */
function Proof({ plan: { gap, bound, proof, unit } }) {
  // Both are rounded up, so that the page never claims more than was proved.
  const near = gap && `Proven within ${percent(Math.ceil(gap * 1e4) / 1e4, 2)} of the best`;
  const limit = gap === 0 ? "more" : `over ${dollars(Math.ceil(bound))}`;
  return html`<p class="proof" title=${proof}>
    <strong data-figure="gap">${gap === 0 ? "Proven the best" : near}</strong>
    ${
      (gap === 0 || unit === "dollars") && html`<span>No plan on these sites gains ${limit}.</span>`
    }
  </p>`;
}

/** @param {{plan: Plan, pick: PlanPick}} props */
function PickRow({ plan, pick }) {
  const [{ map, commit }, market] = [useApp(), useMarket()];
  function show() {
    map.camera.reveal(pick);
    commit({ selected: pick.geoid });
  }
  const costs = joined([`Costs ${shortDollars(pick.cost)}`, paybackOf(plan, pick)], ", and ");
  const years = paybackOf(plan, pick) && pick.payback_years?.toFixed(1);
  const unpaid = neverPaysBack(plan, pick);
  const about = unpaid
    ? html`<span class="hint loss">Never pays back</span>`
    : html`<span class="hint">${joined([titled(pick.type), years && `${years} yr`, reachMissing(pick)])}</span>`;
  const adds =
    plan.unit === "index" ? indexDelta(pick.net_new_index) : delta(pick.marginal_gain, "pick-gain");
  return html`<li>
    <button class="row" type="button" title="${storeKind(market, pick)}. ${costs}." onClick=${show}>
      <span class=${classes("badge pick", unpaid && "unpaid")}>${pick.rank}</span>
      <span class="naming"><span class="name">${pickName(pick)}</span>${about}</span>
      <span class="figures">${adds}</span>
    </button>
  </li>`;
}
