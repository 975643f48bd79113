/** The fit of the model to our stores' sales, and saving it in the market. */

/** @import { Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
import { call, messageOf } from "../api/client.js";
import { signal } from "../preact.js";

/** @typedef {Result<"calibrate">} Calibration */

/** @param {Core} core */
export function createFit({ feeds, view, shows, market, answered, toast, notice }) {
  /** A fit is slow, so it waits for its tab to open in a market, and is then kept. */
  let wantedFor = "";
  /** The stores to leave out, once the user has changed them from the saved fit's. */
  const leftOut = signal(/** @type {{market: string, ids: string[]} | null} */ (null));
  const calibration = feeds.worded("calibrate", () => {
    const name = view.value.market;
    if (shows("fit")) wantedFor = name;
    // The steps of a new market leave the server free for the plan that follows.
    const isWanted = wantedFor === name || shows("setup-fit");
    if (!isWanted || !market.value?.stores_with_sales) return null;
    const own = leftOut.value?.market === name && { leave_out: leftOut.value.ids };
    return { market: name, saved: market.value.has_fit, ...own };
  });
  const saving = signal(false);

  /** @param {Calibration} found */
  async function save(found) {
    saving.value = true;
    // A fit may have been saved from a terminal since this one was made.
    market.refresh();
    try {
      await answered([]);
      if (market.fresh?.build !== found.build) {
        throw (
          market.error ?? new Error("The market has changed since. Look at its fit again first.")
        );
      }
      await call("apply_calibration", { ...calibration.args });
      leftOut.value = null;
      toast.value = { text: "The fit is saved in the market" };
      market.refresh(); // its new build then has everything else asked for again
    } catch (error) {
      notice.value = { title: "The fit was not saved.", lines: [messageOf(error)] };
    }
    saving.value = false;
  }

  return {
    calibration,
    saving,
    save,
    /** @param {string[]} ids */
    leaveOut(ids) {
      leftOut.value = { market: view.value.market, ids };
    },
  };
}
