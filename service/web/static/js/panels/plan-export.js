/** A plan, as the exported map lists it. */

/** @import { Plan } from "../api/types.js" */
import { roundMoney, signedMoney, titled, zoneName } from "../ui/format.js";
import { MEASURES } from "./plan.js";

/** @param {Plan} plan */
export function pickPins(plan) {
  return plan.picks.map((pick, index) => ({
    number: index + 1,
    name: zoneName(pick),
    lon: pick.lon,
    lat: pick.lat,
    detail: `${titled(pick.type)} · costs ${roundMoney(pick.cost)}`,
    figure: signedMoney(pick.gain),
    figure_is: "adds a year",
  }));
}

/** @param {Plan} plan */
export function planFigures(plan) {
  return [
    ["The plan costs", roundMoney(plan.spent)],
    [`It adds ${MEASURES[plan.objective]}`, signedMoney(plan.gain)],
  ];
}

/** @param {Plan} plan */
export function planNotes(plan) {
  return [
    `The planned stores are for a budget of ${roundMoney(plan.budget)}. The colours and our` +
      " stores' revenue are without them.",
    ...plan.caveats.map(({ message }) => message),
  ];
}
