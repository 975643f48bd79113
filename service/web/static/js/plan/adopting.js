/** A plan as part of the scenario. */

/** @import { Market, NewStore, Plan } from "../api/types.js" */
/** @import { View } from "../view/view.js" */
import { sharedAttributes, tidyStore } from "../view/view.js";
import { pickName } from "./wording.js";

/** Those by which a site in a territory is known to be its owner's. */
const OWNER_COLUMNS = ["owner", "franchisee"];

/**
 * A site with all that can change a figure, and none of a broker's notes.
 * @param {Market | null} market @param {NewStore} site @returns {NewStore}
 */
export function forLink(market, site) {
  const store_attributes = [...(market?.store_attributes ?? []), ...OWNER_COLUMNS];
  return tidyStore({ ...site, attributes: sharedAttributes({ store_attributes }, site) });
}

/**
 * The scenario's changes and then the plan's, with its picks best first.
 * @param {View} view @param {Plan} plan @param {Market | null} market @returns {Partial<View>}
 */
export function withPlan({ add }, plan, market) {
  const names = new Set(add.map(({ name }) => name));
  const first = plan.add.length - plan.picks.length;
  const picked = plan.picks.map((pick, at) => ({ pick, store: plan.add[first + at] }));
  picked.sort((one, other) => one.pick.rank - other.pick.rank);
  const stores = picked.map(({ pick, store }) => {
    let name = pickName(pick);
    for (let count = 2; names.has(name); count += 1) name = `${pickName(pick)} ${count}`;
    names.add(name);
    // A zone's pick names no center, so it follows the nearest if it is moved. A listed site may
    // have been given another.
    return forLink(market, { ...store, name, dc: pick.name ? store.dc : null });
  });
  const { remove, exits, add_capacity } = plan;
  return { add: [...add, ...stores], remove, exits, add_capacity };
}
