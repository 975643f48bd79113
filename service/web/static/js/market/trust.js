/** How far a result's modelled dollars can be trusted, and what to call them. */

/** @typedef {{caveats: {code: string}[]} | null | undefined} Noted */

/** Whether sales are loaded and the model is not fitted to them. @param {Noted} result */
export const isUnfitted = (result) =>
  result?.caveats.some(({ code }) => code === "unfitted_sales") ?? false;

/**
 * Whether a store's actual sales are shown in place of its modelled revenue.
 * @param {NonNullable<Noted> & {unit: string}} result
 */
export const showsActuals = (result) => result.unit === "index" || isUnfitted(result);

/**
 * The label of a modelled figure: `Revenue`, or `Unfitted revenue`.
 * @param {Noted} result @param {string} label
 */
export function worded(result, label) {
  if (!isUnfitted(result)) return label;
  return /^[A-Z]/.test(label) ? `Unfitted ${label.toLowerCase()}` : `unfitted ${label}`;
}
