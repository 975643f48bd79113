/** The market on show, and the scenario's outcome in it. */

/** @import { Load } from "../api/feed.js" */
/** @import { Feeds } from "../api/feeds.js" */
/** @import { Market, Name } from "../api/types.js" */
/** @import { ViewState } from "../view/state.js" */
import { Action } from "../api/action.js";
import { ApiError, follow, get, getBytes } from "../api/client.js";
import { unpack } from "../map/shapes.js";
import { computed, effect } from "../preact.js";
import { argsOf, blankView } from "../view/view.js";
import { proposedName } from "./names.js";

/** @param {ViewState} viewState @param {Feeds} feeds */
export function createMarket({ view, previewing, commit }, feeds) {
  const markets = feeds.custom(
    () => ({}),
    (args, signal) => get("markets", args, signal),
    { anyBuild: true },
  );
  const market = feeds.custom(
    () => (view.value.market ? { market: view.value.market } : null),
    loadMarket,
    { anyBuild: true },
  );
  /** A market with no demand model has only the screening view. */
  const isScreening = computed(
    () => view.value.screen !== null || market.value?.can_plan === false,
  );

  /**
   * The scenario's arguments and `more`, once there is a market to plan. Every proposed store is
   * given its name, so that results and refusals call it what the page does.
   * @template {object} M @param {M} more
   */
  function scenario(more) {
    if (!market.value || isScreening.value) return null;
    const add = view.value.add.map((store, at) => ({ ...store, name: proposedName(store, at) }));
    return { ...argsOf({ ...view.value, add }), ...more };
  }

  return {
    markets,
    market,
    isScreening,
    scenario,
    outcome: feeds.of("what_if", () => scenario({ ...view.value.terms }), { live: true }),
    /**
     * An action that changes a market. Afterwards all is read again, even after a failure: the
     * server may have finished a change whose reply was lost.
     */
    writing: () =>
      new Action(() => {
        markets.refresh();
        market.refresh();
      }),
    /** @param {Name} operation */
    offers: (operation) => markets.value?.operations.includes(operation) ?? false,
    /** The name of the market that people would know by this one, if any. @param {string} typed */
    marketCalled(typed) {
      const isIt = (/** @type {string} */ own) => own.toLowerCase() === typed.trim().toLowerCase();
      return Object.entries(markets.value?.titles ?? {}).find((names) => names.some(isIt))?.[0];
    },
    /** @param {string} name */
    openMarket(name) {
      const { mode, competitors } = view.value;
      commit({ ...blankView(name), competitors, mode: mode === "specialty" ? "demand" : mode });
    },
    /**
     * Wait until these feeds answer the present state, or have failed.
     * @param {{busy: boolean}[]} awaited
     */
    async answered(awaited) {
      const done = () => !previewing.value && ![market, ...awaited].some(({ busy }) => busy);
      // One answer may start the next request, so look again once every effect has run.
      while (!done()) await until(done);
    },
  };
}

/** @type {Load<Market, {market: string}>} */
async function loadMarket(args, signal, tell) {
  const [description, zones, landmarks] = await Promise.all([
    follow("describe_market", args, tell, signal),
    getBytes("outlines", args, signal).then(({ bytes, build }) => ({
      features: unpack(bytes),
      build,
    })),
    get("landmarks", args, signal),
  ]);
  if (zones.build !== description.build || landmarks.build !== description.build) {
    throw new ApiError("busy", "The market is being rebuilt.");
  }
  return { ...description, ...landmarks, features: zones.features };
}

/** @param {() => boolean} condition of signals @returns {Promise<void>} */
const until = (condition) =>
  new Promise((resolve) =>
    effect(function () {
      if (!condition()) return;
      this.dispose();
      resolve();
    }),
  );
