/** How far a result's modelled dollars can be trusted, and what to call them. */

/** @typedef {{caveats: {code: string}[]} | null | undefined} Noted */

/** Whether sales are loaded and the model is not fitted to them. @param {Noted} result */
export const isUnfitted = (result) =>
  result?.caveats.some(({ code }) => code === "unfitted_sales") ?? false;

/**
 * The label of a modelled figure: `Revenue`, or `Unfitted revenue`.
 * @param {Noted} result @param {string} label
 */
export function worded(result, label) {
  if (!isUnfitted(result)) return label;
  return /^[A-Z]/.test(label) ? `Unfitted ${label.toLowerCase()}` : `unfitted ${label}`;
}
