/** The saved scenarios and the two that are compared, while their dialog is open. */

/** @import { Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { PlanState } from "../plan/state.js" */
import { call, messageOf } from "../api/client.js";
import { withPlan as adopting } from "../plan/adopting.js";
import { batch, computed, signal } from "../preact.js";
import { argsOf, scenarioOf } from "../view/view.js";

export const TITLE = "Saved scenarios";

/** @typedef {Result<"list_scenarios">["scenarios"][number]} Saved */
/**
 * @typedef {{text?: string, refusal?: string, deleted?: Saved}} Status `deleted` can be put back
 */

/** @param {Core} core @param {PlanState} plan */
export function createScenarios({ feeds, view, editing, placing, commit, market, dialog }, plan) {
  const status = signal(/** @type {Status} */ ({}));
  /** An empty name is the market as it stands. */
  const chosen = signal(/** @type {{a: string, b: string | null}} */ ({ a: "", b: null }));
  const saved = feeds.of(
    "list_scenarios",
    () => (market.value && dialog.value?.title === TITLE ? { market: view.value.market } : null),
    { inline: true },
  );
  const usable = computed(
    () => saved.value?.scenarios.flatMap(({ name, problem }) => (problem ? [] : [name])) ?? [],
  );
  /** Until the user chooses, the first scenario is set against the market as it stands. */
  const pair = computed(() => {
    const known = ["", ...usable.value];
    const find = (/** @type {string | null} */ wanted) => known.find((name) => name === wanted);
    return { a: find(chosen.value.a) ?? "", b: find(chosen.value.b) ?? known[1] ?? "" };
  });
  const comparison = feeds.of(
    "compare_scenarios",
    () => {
      const { a, b } = pair.value;
      return saved.fresh && a !== b ? { ...saved.args, a: a || null, b: b || null } : null;
    },
    { inline: true },
  );

  /** @param {Partial<typeof pair.value>} sides */
  function compare(sides) {
    chosen.value = { ...pair.value, ...sides };
  }

  /** Until a write is answered, the dialog still offers it, so a second one is ignored. */
  let writing = false;
  /** @param {() => Promise<Status>} act @returns {Promise<boolean>} whether it was done */
  async function write(act) {
    if (writing) return false;
    writing = true;
    status.value = await act().catch((error) => ({
      deleted: status.value.deleted,
      refusal: messageOf(error),
    }));
    writing = false;
    saved.refresh();
    return !status.value.refusal;
  }

  return {
    status,
    saved,
    usable,
    pair,
    comparison,
    compare,
    /** @param {{name: string, note: string, withPlan: boolean}} form @param {boolean} overwrite */
    save: ({ name, note, withPlan }, overwrite) =>
      write(async () => {
        const planning = withPlan && view.value.budget !== null;
        if (planning) status.value = { text: "Waiting for the plan…" };
        const picked = planning ? await plan.final() : null;
        const planned = {
          ...view.value,
          ...(picked && adopting(view.value, picked, market.value)),
        };
        const args = { ...argsOf(planned), ...planned.terms };
        const kept = await call("save_scenario", { ...args, name, note: note || null, overwrite });
        compare({ b: kept.name });
        return { text: `Saved “${kept.name}”.` };
      }),
    /** @param {Saved} scenario */
    remove: ({ name }) =>
      write(async () => {
        const deleted = await call("delete_scenario", { market: view.value.market, name });
        return { text: `Deleted “${name}”.`, deleted: deleted.problem ? undefined : deleted };
      }),
    /** @param {Saved} scenario */
    putBack: ({ name, note, args, terms }) =>
      write(async () => {
        await call("save_scenario", { ...args, ...terms, name, note });
        return { text: `“${name}” is back.` };
      }),
    /** @param {Saved} scenario */
    open: ({ args, terms }) =>
      batch(() => {
        editing.value = placing.value = dialog.value = null;
        if (args) commit({ ...scenarioOf(args, terms), budget: null });
      }),
  };
}
