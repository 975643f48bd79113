/** A plan in words and figures, for its tab, its markers and the exported map. */

/** @import { Market, Plan, PlanPick, Point } from "../api/types.js" */
import { categoryName, centerName, zoneName } from "../market/names.js";
import { isUnfitted } from "../market/trust.js";
import {
  counted,
  joined,
  paysBack,
  percent,
  shortDollars,
  signedDollars,
  signedIndex,
  titled,
} from "../ui/format.js";

/** @type {Record<string, string>} */
const MEASURES = {
  calendar_revenue: "a year after peak weeks",
  revenue: "a year in average weeks",
  profit: "profit a year",
  npv: "net present value",
};

export const WITH_THE_OTHERS =
  "Each figure is what the plan would lose without that decision, so they need not add up.";

/** The words that follow the plan's gain. @param {Plan} plan */
export function measureOf(plan) {
  if (plan.unit === "index") return "in sales, where our average store is 100";
  return MEASURES[plan.objective] + (isUnfitted(plan) ? ", unfitted" : "");
}

/** What the plan does, such as `3 stores` or `opens 3, closes 1`. @param {Plan} plan */
export function actsOf({ picks, closures, moves, expansions }) {
  if (!closures.length && !expansions.length) return counted(picks.length, "store");
  const counts = Object.entries({
    opens: picks.length - moves.length,
    moves: moves.length,
    closes: closures.length - moves.length,
  });
  const acts = counts.map(([verb, number]) => number && `${verb} ${number}`);
  return joined([...acts, expansions.length && counted(expansions.length, "expansion")], ", ");
}

/** @param {PlanPick} pick */
export const pickName = (pick) => pick.name || zoneName(pick);

/** @param {Plan} plan */
export const bestFirst = ({ picks }) => picks.toSorted((one, other) => one.rank - other.rank);

/**
 * What a decision adds with the rest in place. Added capacity has no index.
 * @param {Plan} plan @param {{marginal_gain: number, net_new_index?: number | null}} one
 */
export function addedBy({ unit }, { marginal_gain, net_new_index }) {
  if (unit === "dollars") return signedDollars(marginal_gain);
  return net_new_index === undefined ? "" : signedIndex(net_new_index);
}

/** It is empty where profit is unknown or unfitted. @param {Plan} plan @param {PlanPick} pick */
export function paybackOf(plan, pick) {
  const known = pick.never_pays_back || pick.payback_years !== null;
  return known && !isUnfitted(plan) ? paysBack(pick.payback_years) : "";
}

/** @param {Plan} plan @param {PlanPick} pick */
export const neverPaysBack = (plan, pick) => pick.never_pays_back && !isUnfitted(plan);

/** A fit's few errors can show nothing to be certain, or impossible. @param {number} chance */
export const chanceFigure = (chance) => percent(Math.min(Math.max(chance, 0.01), 0.99), 0);

/**
 * @typedef {object} Listed
 * @property {string} key
 * @property {number} number as in the printed pack
 * @property {string} name
 * @property {string} does
 * @property {Point | undefined} point
 * @typedef {Listed & {kind: "pick", of: PlanPick}} Opening
 * @typedef {Listed & {kind: "closure", of: Plan["closures"][number]}} Closure
 * @typedef {Listed & {kind: "expansion", of: Plan["expansions"][number]}} Expansion
 * @typedef {Opening | Closure | Expansion} Decision
 */

/**
 * The openings best first, then the closures, then the added capacity.
 * @param {Plan} plan @param {Market} market @returns {Decision[]}
 */
export function decisionsOf(plan, market) {
  const ranks = new Map(plan.picks.map(({ site, rank }) => [site, rank]));
  const openings = bestFirst(plan).map((of) => {
    const move = plan.moves.find(({ site }) => site === of.site);
    const does = joined([titled(of.type), move && `${move.name} moves here`], ": ");
    const listed = { key: `open ${of.site}`, name: pickName(of), does, point: of };
    return { kind: /** @type {const} */ ("pick"), of, ...listed };
  });
  const closures = plan.closures.map((of) => {
    const move = plan.moves.find(({ id }) => id === of.id);
    const does = move
      ? `Moves ${move.km.toFixed(1)} km, to pick ${ranks.get(move.site)}`
      : "Closes";
    const listed = { key: `close ${of.id}`, name: of.name, does, point: of };
    return { kind: /** @type {const} */ ("closure"), of, ...listed };
  });
  const expansions = plan.expansions.map((of, at) => ({
    kind: /** @type {const} */ ("expansion"),
    of,
    key: `expand ${at}`,
    name: of.name || centerName(market, of.dc),
    does: `Adds ${shortDollars(of.weekly)} a week of ${categoryName(market, of.category)}`,
    point: market.centers.find(({ id }) => id === of.dc),
  }));
  return [...openings, ...closures, ...expansions].map((one, at) => ({ ...one, number: at + 1 }));
}

/** Empty in a plan of one year. @param {Plan} plan @param {{year: number}} one */
export const yearOf = ({ years }, { year }) => (years.length > 1 ? `year ${year}` : "");
