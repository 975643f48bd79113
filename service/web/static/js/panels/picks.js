/** A plan in words and figures, for its panel, its markers and the exported map. */

/** @import { Plan, PlanPick } from "../api/types.js" */
import { paysBack, pickName, roundMoney, signedIndex, signedMoney, titled } from "../ui/format.js";

/** @type {Record<string, string>} */
const MEASURES = {
  calendar_revenue: "a year after peak weeks",
  revenue: "a year in average weeks",
  profit: "profit a year",
};

/** What follows the plan's gain. @param {Plan} plan */
export const measureOf = ({ unit, objective }) =>
  unit === "index" ? "in sales, where our average store is 100" : MEASURES[objective];

/** @param {Plan} plan */
function shortMeasureOf({ unit, objective }) {
  return unit === "index"
    ? "net new index"
    : `${objective === "profit" ? "profit" : "gain"} a year`;
}

/** @param {Plan} plan */
export const bestFirst = ({ picks }) => [...picks].sort((one, other) => one.rank - other.rank);

/** What a pick adds with the others open. @param {Plan} plan @param {PlanPick} pick */
export const addedBy = ({ unit }, pick) =>
  unit === "index" ? signedIndex(pick.net_new_index) : signedMoney(pick.marginal_gain);

/** Empty where its profit is not known. @param {PlanPick} pick */
export const paybackOf = (pick) =>
  pick.never_pays_back || pick.payback_years !== null ? paysBack(pick.payback_years) : "";

export const WITH_THE_OTHERS =
  "Each pick's figure is what it adds with the others open, so they need not add up.";

/** The picks as the exported map lists them. @param {Plan} plan */
export function pickPins(plan) {
  return bestFirst(plan).map((pick) => ({
    number: pick.rank,
    name: pickName(pick),
    lon: pick.lon,
    lat: pick.lat,
    detail: [titled(pick.type), roundMoney(pick.cost), paybackOf(pick)].filter(Boolean).join(" · "),
    figure: addedBy(plan, pick),
    figure_is: shortMeasureOf(plan),
  }));
}

/** @param {Plan} plan */
export function planFigures(plan) {
  const gain = plan.unit === "index" ? signedIndex(plan.net_new_index) : signedMoney(plan.gain);
  return [
    ["The plan costs", roundMoney(plan.spent)],
    [`Its ${shortMeasureOf(plan)}`, gain],
  ];
}

/** @param {Plan} plan */
export function planNotes(plan) {
  const index =
    plan.unit === "index" ? " The index is of sales, where our average store is 100." : "";
  return [
    `The colours and our stores' revenue are without the plan. ${WITH_THE_OTHERS}${index}`,
    ...plan.caveats.map(({ message }) => message),
  ];
}
