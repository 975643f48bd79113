/** @import { Core } from "../app.js" */
import { computed } from "../preact.js";
import { sessionSignal } from "../ui/browser.js";

/**
 * What is not set is the market's.
 * @typedef {object} Settings
 * @property {number} weeks
 * @property {number} outage_probability
 * @property {number} [start_week]
 * @property {string} [start_date] in place of `start_week`
 * @property {string} [opening_date] of the proposed stores
 */

/** The forecast's settings, which are no part of a link, and its orders. @param {Core} core */
export function createForecast({ feeds, view, scenario, shows }) {
  /** @type {Settings} */
  const usual = { weeks: 26, outage_probability: 0.03 };
  const settings = sessionSignal("candy-forecast", usual);
  /** The weeks, which the order plan shares. A date that has no box on the page does not count. */
  const horizon = computed(() => {
    const { weeks, start_week, start_date, opening_date } = settings.value;
    return { weeks, start_week, start_date, ...(view.value.add.length > 0 && { opening_date }) };
  });
  const orders = feeds.worded("forecast_orders", () => {
    const { outage_probability } = settings.value;
    return shows("forecast") ? scenario({ ...horizon.value, outage_probability }) : null;
  });
  return {
    settings,
    horizon,
    orders,
    /** @param {Partial<Settings>} changes */
    set(changes) {
      settings.value = { ...settings.value, ...changes };
    },
  };
}
