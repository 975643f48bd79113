/** How many more stores each county or town can hold, under the scenario and the plan's rules. */

/** @import { Core } from "../app.js" */
/** @import { PlanState } from "../plan/state.js" */
/** @import { View } from "../view/view.js" */
import { get } from "../api/client.js";
import { unlessLong } from "../api/long-work.js";
import { lackOf } from "../plan/needs.js";
import { computed, signal } from "../preact.js";
import { given } from "../view/rules.js";

/** The hurdle in sales to start from: a share of what our average store sells, in percent. */
export const USUAL_INDEX = 80;

/** @param {Core} core @param {PlanState} plan */
export function createWhitespace(core, { rules }) {
  const { feeds, view, market, outcome, commit, shows, scenario } = core;
  /** Where cash flows cannot be trusted, stores are counted by their sales alone. */
  const minIndex = computed(
    () => view.value.room?.min_index ?? (lackOf(core) ? USUAL_INDEX : null),
  );
  const counting = unlessLong(
    "whitespace",
    () => {
      if (!outcome.value) return null;
      const { types, costs, candidates, imported_candidates, exclude, ...more } = rules.value;
      const { min_spacing_km, max_store_loss, open_in_territories, hurdle_rate } = more;
      const sites = { types, costs, candidates, imported_candidates, exclude };
      const limits = { min_spacing_km, max_store_loss, open_in_territories };
      const hurdle = minIndex.value === null ? { hurdle_rate } : { min_index: minIndex.value };
      const own = given({ ...sites, ...limits, ...hurdle, by: view.value.room?.by });
      return scenario({ ...view.value.terms, ...own });
    },
    (name, args) => feeds.worded(name, args),
    () => shows("whitespace"),
  );
  const groupings = feeds.custom(
    () => (market.value && shows("whitespace") ? { market: view.value.market } : null),
    (args, signal) => get("zone_areas", args, signal),
  );
  return {
    counting,
    groupings,
    minIndex,
    /** The last count, unless the present one was refused or stopped. */
    shown: computed(() => {
      const { value, error } = counting.feed;
      return error?.kind === "input" || error?.kind === "cancelled" ? null : value;
    }),
    /** The name of the area whose row is open. */
    openName: signal(/** @type {string | null} */ (null)),
    /** @param {NonNullable<View["room"]>} changes */
    set: (changes) => commit({ room: given({ ...view.value.room, ...changes }) }),
  };
}
