/** @import { Core } from "../app.js" */
import { signal } from "../preact.js";

/** How past orders, and on request past openings, would have been predicted. @param {Core} core */
export function createBacktest({ feeds, view, market, shows }) {
  /** The market whose openings are wanted. Each takes a fit of its own, so they wait for a click. */
  const openingsOf = signal("");
  /** Once begun, it goes on under other tabs. */
  let wantedFor = "";
  const test = feeds.worded("backtest", () => {
    const name = view.value.market;
    if (shows("backtest")) wantedFor = name;
    if (wantedFor !== name || !market.value?.sales_history) return null;
    return { market: name, openings: openingsOf.value === name };
  });
  return {
    test,
    testOpenings() {
      openingsOf.value = view.value.market;
    },
  };
}
