/** The plan for the budget and the rules: a quick search, then the proven plan and the curve. */

/** @import { Plan } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { Changes } from "../view/rules.js" */
import { get } from "../api/client.js";
import { unlessLong } from "../api/long-work.js";
import { batch, computed, signal } from "../preact.js";
import { scrollSoon } from "../ui/browser.js";
import { roundStep } from "../ui/chart.js";
import { typedMoney } from "../ui/fields.js";
import { afterAdopting, rulesOf, total, withRules } from "../view/rules.js";
import { argsOf, same } from "../view/view.js";
import { withPlan } from "./adopting.js";
import { createRuleSites } from "./sites.js";

/** The budget curve's points, as multiples of the plan's budget. */
const CURVE = [0.25, 0.5, 0.75, 1, 1.5, 2];
/** With no plan yet, the box suggests a round sum for about this many of the dearest stores. */
const SUGGESTED_STORES = 6;
const LONG = { long: true, inline: true };

/** @typedef {ReturnType<typeof createPlan>} PlanState */

/** @param {Core} core */
export function createPlan(core) {
  const { feeds, view, market, editing, commit, arrange, show, shows, scenario, answered } = core;
  const choices = feeds.custom(
    () => (market.value?.can_plan ? { market: view.value.market } : null),
    (args, signal) => get("plan_choices", args, signal),
  );
  const rules = computed(() => rulesOf(view.value) ?? {});
  const objective = computed(() => (rules.value.yearly_budgets ? "npv" : view.value.objective));
  const brief = computed(() => {
    const { budget, terms } = view.value;
    if (budget === null) return null;
    const money = !rules.value.yearly_budgets && { budget };
    return scenario({ ...terms, ...money, ...rules.value, objective: objective.value });
  });

  const searching = unlessLong(
    "find_sites",
    () => brief.value && { ...brief.value, effort: /** @type {const} */ ("quick") },
    (name, args) => feeds.of(name, args, LONG),
  );
  const quick = searching.feed;
  // Each search waits for the one before it, which it would slow.
  const proving = unlessLong(
    "find_sites",
    () => {
      const effort = rules.value.effort ?? "normal";
      return effort !== "quick" && quick.fresh && brief.value ? { ...brief.value, effort } : null;
    },
    (name, args) => feeds.of(name, args, LONG),
  );
  const proven = proving.feed;
  const charting = unlessLong(
    "budget_curve",
    () => {
      const { yearly_budgets, hurdle_rate, effort, ...rest } = rules.value;
      const budget = quick.fresh?.budget;
      if (!budget || yearly_budgets || proven.busy) return null;
      const budgets = CURVE.map((part) => part * budget);
      return scenario({ ...view.value.terms, ...rest, objective: objective.value, budgets });
    },
    (name, args) => feeds.of(name, args, LONG),
    () => shows("plan"),
  );

  /** The best plan to hand for the budget. While it is redone for a new scenario, the last one. */
  const shown = computed(() => {
    const stopped = quick.error?.kind === "input" || quick.error?.kind === "cancelled";
    const plan = brief.value && !stopped ? (proven.fresh ?? quick.value) : null;
    const sameMoney = rules.value.yearly_budgets || plan?.budget === view.value.budget;
    return sameMoney && plan?.objective === objective.value ? plan : null;
  });

  /** What is typed in the budget's box, until the market or the budget changes. */
  const typed = signal(/** @type {{text: string, refused: boolean} | null} */ (null));
  const budgetText = computed(() => {
    const years = rules.value.yearly_budgets;
    if (years) return typedMoney(total(years));
    const dearest = Math.max(1, ...(market.value?.formats ?? []).map(({ cost }) => cost));
    const budget = view.value.budget ?? roundStep(dearest * SUGGESTED_STORES);
    return typed.value?.text ?? typedMoney(budget);
  });
  /** The decision whose row is open, and the candidate that has a card. */
  const openKey = signal(/** @type {string | null} */ (null));
  const candidate = signal(/** @type {string | null} */ (null));
  computed(() => `${view.value.market} ${view.value.budget}`).subscribe(() => {
    typed.value = openKey.value = candidate.value = null;
  });
  // A new budget opens its tab, even when it comes from a link or from Undo.
  computed(() => view.value.budget).subscribe(
    (budget) => budget !== null && arrange({ tab: "plan" }),
  );

  const taken = signal(/** @type {{plan: Plan, args: object} | null} */ (null));
  const scenarioArgs = () => ({ ...argsOf(view.value), ...view.value.terms });
  /** @param {Changes} changes */
  const setRules = (changes) => commit(withRules(view.value, changes));

  return {
    ...createRuleSites(rules, setRules, market, choices),
    choices,
    rules,
    objective,
    searching,
    proving,
    charting,
    quick,
    proven,
    shown,
    typed,
    budgetText,
    openKey,
    candidate,
    setRules,
    /** The arguments that give the plan on screen, once no other is about to replace it. */
    shownArgs: computed(() => (proven.busy ? null : (proven.freshArgs ?? quick.freshArgs))),
    /** The plan that was adopted, for as long as the scenario is the one that it made. */
    adopted: computed(() => {
      const { plan, args } = taken.value ?? {};
      return plan && plan.build === market.value?.build && same(args, scenarioArgs()) ? plan : null;
    }),
    /** @param {number} budget */
    find(budget) {
      commit({ budget });
      searching.start();
    },
    /** Open a decision's row from its marker, under any tab. @param {string} key */
    open: (key) =>
      batch(() => {
        show("plan");
        openKey.value = key;
        scrollSoon("#plan .open");
      }),
    /** The plan for the present scenario, once it is final: never the one that it is replacing. */
    async final() {
      await answered([quick, proven]);
      if (quick.error?.kind === "cancelled") throw new Error("The plan's search was not run.");
      if (quick.error) throw quick.error;
      return shown.value;
    },
    /** @param {Plan} plan */
    adopt: (plan) =>
      batch(() => {
        editing.value = null;
        const changes = withPlan(view.value, plan, market.value);
        commit({ ...changes, rules: afterAdopting(view.value.rules), budget: null });
        taken.value = { plan, args: scenarioArgs() };
        show("stores");
      }),
  };
}
