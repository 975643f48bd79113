/** Where our stores' customers live, against where the model has them. */

/** @import { Core } from "../app.js" */
import { computed, signal } from "../preact.js";

/** @param {Core} core */
export function createCustomers({ feeds, view, market, scenario, shows }) {
  const wanted = () => shows("customers") && market.value?.has_customers;
  const chain = feeds.worded("compare_trade_areas", () => (wanted() ? scenario({}) : null));
  /** The chosen store, if it has customers. */
  const chosen = computed(() => chain.value?.stores.find(({ id }) => id === view.value.store));
  const store = feeds.worded("compare_trade_areas", () =>
    wanted() && chosen.value ? scenario({ store: chosen.value.id }) : null,
  );
  return {
    chain,
    store,
    chosen,
    /** Which of the two trade areas the map shows. */
    side: signal(/** @type {"observed" | "modelled"} */ ("observed")),
  };
}
