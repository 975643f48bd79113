/** @import { Core } from "../app.js" */
import { sessionSignal } from "../ui/browser.js";

/** @typedef {{weeks: number, start_week?: number, outage_probability: number}} Settings */

/** The forecast's settings, which are no part of a link, and its orders. @param {Core} core */
export function createForecast({ feeds, scenario, shows }) {
  /** Until a first week is typed, it is the market's. @type {Settings} */
  const usual = { weeks: 26, outage_probability: 0.03 };
  const settings = sessionSignal("candy-forecast", usual);
  const orders = feeds.of("forecast_orders", () =>
    shows("forecast") ? scenario(settings.value) : null,
  );
  return { settings, orders };
}
