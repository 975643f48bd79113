/** Our stores' actual sales against what the saved fit predicts for them. */

/** @import { Market } from "../api/types.js" */
import { useMarket } from "../context.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { amount, Facts } from "../ui/figures.js";
import { signedPercent } from "../ui/format.js";

/** @typedef {Market["stores"][number]} Store */

/** @param {Store} store */
export const gapOf = (store) => store.performance_gap ?? 0;

/** It is empty without a fit or a full year of sales. @param {Store} store */
export const gapInWords = (store) =>
  gapOf(store) ? `${signedPercent(gapOf(store), 0)} on predicted` : "";

/** @param {{store: Store}} props */
export function TrackRecord({ store }) {
  const { actual_sales: sold, predicted_sales: predicted, revenue } = store;
  const rows = [
    sold && ["Actual sales", amount(sold, "actual")],
    predicted && ["Predicted by the fit", amount(predicted, "predicted")],
    gapOf(store) && ["Gap", signedPercent(gapOf(store), 0)],
    isUnfitted(useMarket()) && ["Unfitted revenue", amount(revenue, "unfitted")],
  ].filter(Boolean);
  return rows.length > 0 && html`<div class="across"><${Facts} rows=${rows} /></div>`;
}
