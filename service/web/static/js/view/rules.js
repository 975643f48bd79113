/** The rules of a plan: part of the view, and named as `find_sites` names its arguments. */

/** @import { Args, Result } from "../api/types.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {NonNullable<Result<"load_view">["rules"]>} Read
 * @typedef {Omit<Read, "candidates"> & Pick<Args<"find_sites">, "candidates">} Changes null unsets a rule
 * @typedef {{[R in keyof Changes]?: NonNullable<Changes[R]>}} Rules
 */

/** An empty list of these means that the user is yet to choose, which their form must show. */
const BEING_CHOSEN = ["may_close"];

/** @param {unknown} value */
const isEmpty = (value) =>
  value === null ||
  value === undefined ||
  value === false ||
  (typeof value === "object" && !Object.keys(value).length);

/**
 * An object without its empty values, or null if nothing is left.
 * @template {object} T @param {T} all @param {string[]} [kept] keys whose empty lists stay
 */
export function given(all, kept = []) {
  const set = Object.entries(all).filter(
    ([key, value]) => !isEmpty(value) || (kept.includes(key) && Array.isArray(value)),
  );
  return set.length
    ? /** @type {{[K in keyof T]: NonNullable<T[K]>}} */ (Object.fromEntries(set))
    : null;
}

/** @param {number[]} amounts */
export const total = (amounts) => amounts.reduce((sum, one) => sum + one, 0);

/**
 * The view's part after a change of rules. Budgets by year bring their own total and goal.
 * @param {View} view @param {Changes} changes @returns {Partial<View>}
 */
export function withRules(view, changes) {
  const rules = given({ ...view.rules, ...changes }, BEING_CHOSEN);
  if (!rules?.yearly_budgets) return { rules };
  const budget = view.budget === null ? null : total(rules.yearly_budgets);
  return { rules, budget, objective: "npv" };
}

/** The ids of the stores that the scenario closes. @param {View} view */
export const closedIds = ({ remove, add }) =>
  new Set([...remove, ...add.flatMap(({ replaces }) => replaces ?? [])]);

/**
 * The rules that apply: a store that the scenario has closed since cannot close again.
 * @param {View} view @returns {Rules | null}
 */
export function rulesOf(view) {
  const { may_close: chosen, min_closures, max_closures, ...rest } = view.rules ?? {};
  const closed = closedIds(view);
  const may_close = Array.isArray(chosen) ? chosen.filter((id) => !closed.has(id)) : chosen;
  return given(may_close?.length ? { ...rest, may_close, min_closures, max_closures } : rest);
}

/** @param {Rules | null} rules */
export const hasOwnSites = (rules) => Boolean(rules?.candidates || rules?.imported_candidates);

/** The zone of `type@geoid`, or of a bare geoid. @param {string} site */
export const zoneOf = (site) => site.slice(site.indexOf("@") + 1);

/**
 * Require a site, exclude it or release it, in place of whatever contradicts that.
 * @param {Rules | null} rules @param {string} site @param {"require" | "exclude" | null} how
 * @returns {Rules}
 */
export function marking(rules, site, how) {
  /** A bare geoid stands for every format in its zone. @param {string} other */
  const clashes = (other) =>
    other === site ||
    (how !== null && !hasOwnSites(rules) && (zoneOf(other) === site || other === zoneOf(site)));
  /** @param {"require" | "exclude"} list */
  const next = (list) => [
    ...(rules?.[list] ?? []).filter((other) => !clashes(other)),
    ...(how === list ? [site] : []),
  ];
  return { require: next("require"), exclude: next("exclude") };
}

/**
 * The rules for the next plan, once this one is in the scenario. It has met what they demanded,
 * and capacity that it bought must not be on offer again.
 * @param {Rules | null} rules @returns {Rules | null}
 */
export function afterAdopting(rules) {
  const { require, may_close, min_closures, max_closures, ...others } = rules ?? {};
  const { capacity_options, imported_capacity_options, ...rest } = others;
  return given(rest);
}
