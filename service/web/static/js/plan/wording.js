/** A plan in words and figures, for its tab, its markers and the exported map. */

/** @import { Plan, PlanPick } from "../api/types.js" */
import { zoneName } from "../market/names.js";
import { isUnfitted } from "../market/trust.js";
import { paysBack, signedDollars, signedIndex } from "../ui/format.js";

/** @type {Record<string, string>} */
const MEASURES = {
  calendar_revenue: "a year after peak weeks",
  revenue: "a year in average weeks",
  profit: "profit a year",
  npv: "net present value",
};

export const WITH_THE_OTHERS =
  "Each pick's figure is what it adds with the others open, so they need not add up.";

/** The words that follow the plan's gain. @param {Plan} plan */
export function measureOf(plan) {
  if (plan.unit === "index") return "in sales, where our average store is 100";
  return MEASURES[plan.objective] + (isUnfitted(plan) ? ", unfitted" : "");
}

/** @param {PlanPick} pick */
export const pickName = (pick) => pick.name || zoneName(pick);

/** @param {Plan} plan */
export const bestFirst = ({ picks }) => picks.toSorted((one, other) => one.rank - other.rank);

/** What a pick adds with the others open. @param {Plan} plan @param {PlanPick} pick */
export const addedBy = ({ unit }, pick) =>
  unit === "index" ? signedIndex(pick.net_new_index) : signedDollars(pick.marginal_gain);

/** It is empty where profit is unknown or unfitted. @param {Plan} plan @param {PlanPick} pick */
export function paybackOf(plan, pick) {
  const known = pick.never_pays_back || pick.payback_years !== null;
  return known && !isUnfitted(plan) ? paysBack(pick.payback_years) : "";
}

/** @param {Plan} plan @param {PlanPick} pick */
export const neverPaysBack = (plan, pick) => pick.never_pays_back && !isUnfitted(plan);
