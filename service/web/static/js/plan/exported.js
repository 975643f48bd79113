/** The plan's part of the exported map. */

/** @import { Market, Plan } from "../api/types.js" */
/** @import { Closure } from "./wording.js" */
import { worded } from "../market/trust.js";
import { joined, shortDollars, signedDollars, signedIndex } from "../ui/format.js";
import { actsOf, addedBy, decisionsOf, paybackOf, WITH_THE_OTHERS, yearOf } from "./wording.js";

/** @type {Record<string, string>} */
const MEASURES = { profit: "profit a year", npv: "net present value" };
/** The server's limit on a note. */
const LONGEST_NOTE = 10_000;

/** Only openings are numbered there, so a note names the other decisions. @param {Plan} plan @param {Market} market */
export function planPart(plan, market) {
  const indexed = plan.unit === "index";
  const measure = indexed
    ? "net new index"
    : worded(plan, MEASURES[plan.objective] ?? "gain a year");
  const index = indexed ? " The index is of sales, where our average store is 100." : "";
  const all = decisionsOf(plan, market);
  const others = all
    .filter(({ kind }) => kind !== "pick")
    .map((one) => `${one.name} (${joined([lowered(one.does), yearOf(plan, one.of)], ", ")})`);
  const years = plan.years.length > 1 ? ` over ${plan.years.length} years` : "";
  const question = others.length ? "What to change" : "Where to open";
  return {
    subtitle: `${question} with ${shortDollars(plan.budget)}${years}`,
    figures: [
      ...(others.length ? [["The plan", actsOf(plan)]] : []),
      ["The plan costs", shortDollars(plan.spent)],
      [`Its ${measure}`, indexed ? signedIndex(plan.net_new_index) : signedDollars(plan.gain)],
    ],
    numbered: all.flatMap(({ kind, number, name, does, of }) =>
      kind === "pick"
        ? {
            number,
            name,
            lon: of.lon,
            lat: of.lat,
            detail: joined([does, yearOf(plan, of), shortDollars(of.cost), paybackOf(plan, of)]),
            figure: addedBy(plan, of),
            figure_is: measure,
          }
        : [],
    ),
    closing: all.flatMap((one) => (one.kind === "closure" ? closingPin(plan, one, measure) : [])),
    notes: [
      ...(others.length ? [`Also in the plan: ${others.join("; ")}.`.slice(0, LONGEST_NOTE)] : []),
      `The colours and our stores' revenue are without the plan. ${WITH_THE_OTHERS}${index}`,
      ...plan.caveats.map(({ message }) => message),
    ],
  };
}

/** @param {string} text */
const lowered = (text) => text.charAt(0).toLowerCase() + text.slice(1);

/** @param {Plan} plan @param {Closure} closure @param {string} measure */
const closingPin = (plan, { name, does, of }, measure) => ({
  name,
  lon: of.lon,
  lat: of.lat,
  detail: joined(["In the plan", lowered(does), yearOf(plan, of)]),
  figure: addedBy(plan, of),
  figure_is: measure,
});
