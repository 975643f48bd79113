/** @import { Core } from "../app.js" */
import { sessionSignal } from "../ui/browser.js";

/** The forecast's settings, which are no part of a link, and its orders. @param {Core} core */
export function createForecast({ feeds, scenario, trayShows }) {
  const usual = { weeks: 26, start_week: 36, outage_probability: 0.03 };
  const settings = sessionSignal("candy-forecast", usual);
  const orders = feeds.of("forecast_orders", () =>
    trayShows("forecast") ? scenario(settings.value) : null,
  );
  return { settings, orders };
}
