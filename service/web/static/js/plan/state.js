/** The plan for the budget: a quick search, then the proven plan and the budget curve. */

/** @import { NewStore, Plan } from "../api/types.js" */
/** @import { Core } from "../app.js" */
import { batch, computed, signal } from "../preact.js";
import { tidyStore } from "../view/view.js";
import { pickName } from "./wording.js";

/** The budget curve's points, as multiples of the plan's budget. */
const CURVE = [0.25, 0.5, 0.75, 1, 1.5, 2];
const LONG = { long: true };

/** @typedef {ReturnType<typeof createPlan>} PlanState */

/** @param {Core} core */
export function createPlan({ feeds, view, editing, commit, arrange, show, scenario, answered }) {
  const quick = feeds.of(
    "find_sites",
    () => {
      const { budget, objective, terms } = view.value;
      return budget === null
        ? null
        : scenario({ ...terms, budget, objective, effort: /** @type {const} */ ("quick") });
    },
    LONG,
  );
  // These two wait for the quick search, which they would slow.
  const proven = feeds.of(
    "find_sites",
    () => quick.fresh && { ...quick.args, effort: /** @type {const} */ ("normal") },
    LONG,
  );
  const curve = feeds.of(
    "budget_curve",
    () => {
      const [budget, { objective, terms }] = [quick.fresh?.budget, view.value];
      if (!budget) return null;
      return scenario({ ...terms, objective, budgets: CURVE.map((part) => part * budget) });
    },
    LONG,
  );
  /** The best plan to hand for the budget. While it is redone for a new scenario, the last one. */
  const shown = computed(() => {
    const plan = proven.fresh ?? quick.value;
    return plan?.budget === view.value.budget && plan.objective === view.value.objective
      ? plan
      : null;
  });

  /** What is typed in the budget's box, until the market or the budget changes. */
  const typed = signal(/** @type {{text: string, refused: boolean} | null} */ (null));
  computed(() => `${view.value.market} ${view.value.budget}`).subscribe(() => {
    typed.value = null;
  });
  // A new budget opens its tab, even when it comes from a link or from Undo.
  computed(() => view.value.budget).subscribe(
    (budget) => budget !== null && arrange({ tab: "plan" }),
  );

  return {
    quick,
    proven,
    curve,
    shown,
    typed,
    /** The plan for the present scenario, once it is final: never the one that it is replacing. */
    async final() {
      await answered([quick, proven]);
      if (quick.error) throw quick.error;
      return shown.value;
    },
    /** @param {Plan} plan */
    adopt: (plan) =>
      batch(() => {
        editing.value = null;
        commit({ add: withPicks(view.value.add, plan), budget: null });
        show("stores");
      }),
  };
}

/**
 * The proposed stores and then a plan's, best first. A pick names no center, so it follows the
 * nearest if it is moved.
 * @param {NewStore[]} add @param {Plan | null} plan @returns {NewStore[]}
 */
export function withPicks(add, plan) {
  if (!plan) return add;
  const names = new Set(add.map(({ name }) => name));
  const first = plan.add.length - plan.picks.length;
  const picked = plan.picks.map((pick, at) => ({ pick, store: plan.add[first + at] }));
  picked.sort((one, other) => one.pick.rank - other.pick.rank);
  const stores = picked.map(({ pick, store }) => {
    let name = pickName(pick);
    for (let count = 2; names.has(name); count += 1) name = `${pickName(pick)} ${count}`;
    names.add(name);
    return tidyStore({ ...store, name, dc: null });
  });
  return [...add, ...stores];
}
