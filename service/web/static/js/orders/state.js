/** @import { Core } from "../app.js" */
/** @import { createForecast } from "../forecast/state.js" */
import { sessionSignal } from "../ui/browser.js";

/**
 * The order plan, for the forecast's weeks.
 * @param {Core} core @param {ReturnType<typeof createForecast>} forecast
 */
export function createOrders({ feeds, market, scenario, shows }, { horizon }) {
  /** Until one is typed, it is the market's. */
  const serviceLevel = sessionSignal("candy-service-level", /** @type {number | null} */ (null));
  const plan = feeds.worded("order_plan", () =>
    shows("orders") && market.value?.has_suppliers
      ? scenario({
          ...horizon.value,
          ...(serviceLevel.value !== null && { service_level: serviceLevel.value }),
        })
      : null,
  );
  return { serviceLevel, plan };
}
