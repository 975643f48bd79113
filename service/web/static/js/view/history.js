/** Undo and redo. Each function takes a history and gives the next, and changes nothing. */

/** @import { View } from "./view.js" */
import { same, workOf } from "./view.js";

const MOST_UNDOS = 200;

/**
 * @typedef {object} History
 * @property {View} view the present one
 * @property {View[]} undos the latest last
 * @property {View[]} redos
 * @property {string} [control] the one that made the last change, if its changes merge
 */

/** @param {View} view @returns {History} */
export const startHistory = (view) => ({ view, undos: [], redos: [] });

/**
 * Whether a change by this control joins the last one.
 * @param {History} history @param {string} [control]
 */
export const merges = (history, control) => control !== undefined && control === history.control;

/**
 * A change is a step of Undo only if it changes the work, and not just the layer or the selection.
 * @param {History} history @param {View} view
 * @param {string} [control] names a control whose consecutive changes count as one step
 * @returns {History}
 */
export function changed(history, view, control) {
  // Before the first market is named, there is nothing to go back to.
  const isStep = history.view.market && !same(workOf(view), workOf(history.view));
  if (!isStep || merges(history, control)) return { ...history, view, control };
  return { view, undos: [...history.undos, history.view].slice(-MOST_UNDOS), redos: [], control };
}

/** @param {History} history @returns {History} */
export function undone(history) {
  const { view, undos, redos } = history;
  const last = undos.at(-1);
  if (!last) return history;
  return { view: restored(view, last), undos: undos.slice(0, -1), redos: [...redos, view] };
}

/** @param {History} history @returns {History} */
export function redone(history) {
  const { view, undos, redos } = history;
  const next = redos.at(-1);
  if (!next) return history;
  return { view: restored(view, next), undos: [...undos, view], redos: redos.slice(0, -1) };
}

/**
 * Within a market, the layer and the selection stay as they are.
 * @param {View} now @param {View} then
 */
const restored = (now, then) => (then.market === now.market ? { ...now, ...workOf(then) } : then);
