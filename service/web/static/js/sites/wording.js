/** Ranked sites in words, for their tab and the exported map. */

/** @import { Market, NewStore } from "../api/types.js" */
/** @import { Evaluation, Site } from "./state.js" */
import { letter, storeKind } from "../market/names.js";
import { isUnfitted } from "../market/trust.js";
import { messagesOf } from "../ui/format.js";
import { addedIds } from "../view/view.js";

/** @type {Record<NonNullable<Evaluation["ranked_by"]>, string>} */
export const MEASURES = {
  profit: "Profit a year",
  net_new_sales: "Net new sales a year",
  net_new_index: "Net new, average store = 100",
  npv: "NPV",
  irr: "IRR",
  payback_years: "Years to pay back",
};

/**
 * Caveats that change how the list should be read. The others are about the market.
 * @param {Evaluation} found
 */
export const ownCaveats = (found) =>
  messagesOf(
    found.caveats.filter(({ code }) => code !== "not_fitted" || !isUnfitted(found)),
    /^(not_fitted|unfitted_|no_margin|no_yearly_cost|rent_missing|\w+_fit|(sites|sizes?)_)/,
  );

/** @param {Evaluation} found */
export const whyUnranked = ({ caveats }) => messagesOf(caveats, /^cannot_rank$/);

/** @param {Market} market @param {NewStore[]} add @param {Site} site */
export function openAs(market, add, { open_as }) {
  if (open_as === null) return null;
  const index = addedIds(market, add).indexOf(open_as);
  return index < 0 ? "Open already" : `Added as ${letter(index)}`;
}

/** A site's format, size and segments. @param {Market} market @param {Site} site */
export const siteKind = (market, site) =>
  storeKind(market, { ...site, size: Number(site.size.toPrecision(3)) });
