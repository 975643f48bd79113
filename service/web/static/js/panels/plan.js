/** "Plan the expansion": a budget in, and numbered picks, their proof and the budget curve out. */

/** @import { Market, Plan, PlanPick } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
import { reveal } from "../map/camera.js";
import { currentPlan, draft, market, proven } from "../state/data.js";
import { adopt } from "../state/edits.js";
import { changed, commit, state } from "../state/store.js";
import { roundStep } from "../ui/chart.js";
import { button, delta, facts, points, segmented, waiting } from "../ui/controls.js";
import { focusSoon, h } from "../ui/dom.js";
import {
  counted,
  dollars,
  parseMoney,
  percent,
  pickName,
  roundMoney,
  storeKind,
  titled,
} from "../ui/format.js";
import { budgetCurve } from "./curve.js";
import { bestFirst, measureOf, paybackOf, WITH_THE_OTHERS } from "./picks.js";

/** With no plan yet, the box suggests a round sum for about this many of the dearest stores. */
const SUGGESTED_STORES = 6;

/** Caveats that change how the plan should be read. The others are about the market. */
const OWN_CAVEATS = /^(budget_|weak_fit|cannot_rank)/;

/** @param {Plan} plan */
const canChoose = ({ caveats }) => !caveats.some(({ code }) => code === "cannot_rank");

/** What is in the box, and the market and budget that it was typed under. */
let typed = { text: "", under: "", refused: false };

/** @type {Tab} */
export const planTab = {
  id: "plan",
  label: () => ["Plan", h("span.tab-rest", {}, " the expansion")],
  body: () => market.value && [budgetForm(market.value), goal(market.value), result(market.value)],
};

/** @param {Market} here */
function budgetForm({ formats }) {
  const dearest = Math.max(...formats.map(({ cost }) => cost));
  const budget = state.view.budget ?? roundStep(dearest * SUGGESTED_STORES);
  const under = `${state.view.market} ${state.view.budget}`;
  if (typed.under !== under) {
    const text = parseMoney(roundMoney(budget)) === budget ? roundMoney(budget) : dollars(budget);
    typed = { text, under, refused: false };
  }
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const wanted = parseMoney(typed.text);
    typed.refused = wanted === null;
    if (wanted === null) changed();
    else commit({ budget: wanted });
  }
  return h(
    "form.budget",
    { onsubmit },
    h("label", { for: "budget" }, "Budget"),
    h("input", {
      id: "budget",
      type: "text",
      autocomplete: "off",
      maxlength: 24,
      value: typed.text,
      "aria-invalid": typed.refused,
      oninput: (event) => Object.assign(typed, { text: event.target.value }),
    }),
    h("button.button", { type: "submit", class: currentPlan() ? null : "primary" }, "Find sites"),
    typed.refused && h("p.refusal", { role: "alert" }, "Give dollars, such as 10M or 750k."),
  );
}

/** @param {Market} here */
function goal({ margin }) {
  const { objective } = state.view;
  if (!margin && objective !== "profit") return null;
  /** @type {[string, string][]} */
  const goals = [
    [objective === "revenue" ? "revenue" : "calendar_revenue", "Most revenue"],
    ["profit", "Most profit"],
  ];
  const choice = segmented("Plan for", objective, goals, (to) => commit({ objective: to }));
  return h("div.goal", {}, choice);
}

/** @param {Market} here */
function result(here) {
  const plan = currentPlan();
  if (state.view.budget === null) return introduction(here);
  if (!plan) return draft.error ? null : waiting("Searching for sites…");
  const current = draft.fresh && !state.passing;
  const take = () => {
    adopt(plan);
    focusSoon("#tab-stores");
  };
  const discard = () => {
    commit({ budget: null });
    focusSoon("#budget");
  };
  const picks = bestFirst(plan).map((pick) => pickRow(here, plan, pick));
  const key = [
    picks.length > 1 && WITH_THE_OTHERS,
    plan.picks.some(({ payback_years }) => payback_years) && "The years are its payback.",
  ];
  const remarks = [
    key.filter(Boolean).join(" "),
    ...plan.caveats.map(({ code, message }) => OWN_CAVEATS.test(code) && message),
  ];
  return [
    h(
      "div.scroll",
      { id: "plan", class: current ? null : "stale" },
      headline(plan),
      h("ol.rows.picks", {}, picks),
      h(
        "div.aside.stack",
        {},
        remarks.map((text) => text && h("p.hint", {}, text)),
      ),
      canChoose(plan) && budgetCurve(plan),
    ),
    h(
      "div.panel-foot",
      {},
      button("Adopt this plan", take, { class: "primary", off: !current || !picks.length }),
      button("Discard", discard),
    ),
  ];
}

/** @param {Market} here */
function introduction({ formats }) {
  return h(
    "div.aside.stack",
    {},
    h(
      "p",
      {},
      "Finds the stores that add the most to this scenario, allowing for competitors,",
      " our own stores and what the centers can ship. It then proves how near the best that is.",
    ),
    h("h2", {}, "What a store costs to open"),
    facts(formats.map(({ name, cost }) => [titled(name), roundMoney(cost)])),
  );
}

/** @param {Plan} plan */
function headline(plan) {
  const spent = `${roundMoney(plan.spent)} of ${roundMoney(plan.budget)}`;
  const gain =
    plan.unit === "index" ? points(plan.net_new_index, "gain") : delta(plan.gain, "gain");
  return h(
    "div.headline",
    { role: "status" },
    h("p.gain", {}, gain ?? "No gain"),
    h("p.hint", {}, `${measureOf(plan)} · ${counted(plan.picks.length, "store")}, ${spent}`),
    plan === proven.fresh
      ? canChoose(plan) && proof(plan)
      : !proven.error && waiting("Improving and proving…"),
  );
}

/** @param {Plan} plan */
function proof({ gap, bound, proof, unit }) {
  // Rounded up, so that the page never claims more than was proved.
  const near = gap && `Proven within ${percent(Math.ceil(gap * 1e4) / 1e4, 2)} of the best`;
  const limit = gap === 0 ? "more" : `over ${dollars(Math.ceil(bound))}`;
  return h(
    "p.proof",
    { title: proof },
    h("strong", { "data-figure": "gap" }, gap === 0 ? "Proven the best" : near),
    (gap === 0 || unit === "dollars") && h("span", {}, `No plan on these sites gains ${limit}.`),
  );
}

/** @param {Market} here @param {Plan} plan @param {PlanPick} pick */
function pickRow(here, plan, pick) {
  const show = () => {
    reveal(pick);
    commit({ selected: pick.geoid });
  };
  const costs = [`Costs ${roundMoney(pick.cost)}`, paybackOf(pick)].filter(Boolean).join(", and ");
  const title = `${storeKind(here, pick)}. ${costs}.`;
  const years = pick.payback_years?.toFixed(1);
  const adds =
    plan.unit === "index" ? points(pick.net_new_index) : delta(pick.marginal_gain, "pick-gain");
  return h(
    "li",
    {},
    h(
      "button.row",
      { type: "button", onclick: show, title },
      h("span.badge.pick", { class: pick.never_pays_back ? "unpaid" : null }, pick.rank),
      h(
        "span.naming",
        {},
        h("span.name", {}, pickName(pick)),
        pick.never_pays_back
          ? h("span.hint.loss", {}, "Never pays back")
          : h("span.hint", {}, titled(pick.type), years && ` · ${years} yr`),
      ),
      h("span.figures", {}, adds),
    ),
  );
}
