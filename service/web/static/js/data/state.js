/** What the market is built on. None of it needs the market to build. */

/** @import { Name, Result } from "../api/types.js" */
/** @import { Feed } from "../api/feed.js" */
/** @import { Core } from "../app.js" */
/** @import { Signal } from "../preact.js" */
import { call } from "../api/client.js";
import { computed, effect, signal, useLayoutEffect } from "../preact.js";
import { sessionSignal } from "../ui/browser.js";
import { createRows } from "./rows-state.js";

/** @typedef {Result<"market_settings">["groups"][number]} SettingGroup */
/** @typedef {SettingGroup["settings"][number]} Setting */
/**
 * What was last done, and how to take it back.
 * @typedef {object} Done
 * @property {string} market
 * @property {string} text
 * @property {string[]} [lines]
 * @property {number | null} [change]
 * @property {{market: string, number: number}} [deleted]
 */
/**
 * @template {Name} N
 * @typedef {{feed: Feed<Result<N>, any>, shown: Signal<number>, readonly value: Result<N> | null}} Reading
 */
/** @typedef {ReturnType<typeof createShared>} Shared */

/** @param {Core} core */
export function createData(core) {
  const shared = createShared(core);
  const { reading, name, done, saving } = shared;
  const [rows, restoring] = [createRows(shared), core.writing()];
  /** What was typed and is not yet saved, by market and key. It survives a reload. */
  const drafts = sessionSignal(
    "candy-settings",
    /** @type {Record<string, Record<string, string>>} */ ({}),
  );
  const typed = computed(() => drafts.value[name.value] ?? {});
  /** @param {string} market @param {(key: string, text: string) => boolean} isGone */
  function forget(market, isGone) {
    const kept = Object.entries(drafts.peek()[market] ?? {}).filter((pair) => !isGone(...pair));
    drafts.value = { ...drafts.peek(), [market]: Object.fromEntries(kept) };
  }

  return {
    ...shared,
    rows,
    tables: reading("list_tables"),
    settings: reading("market_settings"),
    history: reading("market_history"),
    deleted: reading("list_deleted_markets", () => ({ market: null })),
    typed,
    /** @param {Setting} setting @param {string} text */
    type({ key, text: saved }, text) {
      drafts.value = { ...drafts.peek(), [name.value]: { ...typed.value, [key]: text } };
      if (text === saved) forget(name.value, (other) => other === key);
    },
    discard: () => forget(name.value, () => true),
    /** @param {Record<string, string | null>} settings @param {typeof saving} [action] */
    async set(settings, action = saving) {
      const market = name.value;
      const saved = await action.run("set_market", { market, settings });
      if (!saved) return false;
      // What was typed meanwhile stays, and what belonged to a removed format goes.
      const removed = Object.keys(settings).filter((key) => settings[key] === null);
      forget(
        market,
        (key, text) => settings[key] === text || removed.some((one) => key.startsWith(`${one}.`)),
      );
      done.value = { market, text: `${saved.summary}.` };
      return true;
    },
    /** @param {number} change @param {boolean} [force] */
    async undo(change, force = false) {
      const market = name.value;
      const undone = await saving.run("undo_change", { market, change, force });
      if (undone) done.value = { market, text: `Taken back: ${undone.change.summary}.` };
    },
    refreshing: core.writing(),
    /** The last refresh's outcome, and what it asked for. */
    refreshed: signal(
      /** @type {{market: string, only: boolean, result: Result<"refresh_market"> | null} | null} */ (
        null
      ),
    ),
    /** What was typed goes with it. @param {string} wanted */
    async rename(wanted) {
      const former = name.value;
      const renamed = await saving.run("rename_market", { market: former, name: wanted });
      if (!renamed) return;
      const { market } = renamed;
      drafts.value = { ...drafts.peek(), [former]: {}, [market]: drafts.peek()[former] ?? {} };
      rows.follow(former, market);
      core.commit({ market });
      done.value = { market, text: `Renamed to ${market}.` };
    },
    restoring,
    /** @param {{market: string, number: number}} deleted @param {typeof saving} [action] */
    async restore({ market, number }, action = restoring) {
      const back = await action.run("restore_market", { market, number });
      if (!back) return;
      core.openMarket(back.market);
      core.starting.value = false;
      const as = back.market === market ? "" : ` as ${back.market}`;
      done.value = { market: back.market, text: `Restored ${market}${as}.` };
    },
  };
}

/** @param {Core} core */
function createShared({ feeds, markets, offers, tab, view, writing }) {
  const name = computed(() => view.value.market);
  /** Every change has the list of markets read again, and these follow it. */
  const changes = signal(0);
  effect(() => {
    if (markets.value) changes.value = changes.peek() + 1;
  });

  /**
   * An operation's result for the open market, which is asked for while `useReading` shows it.
   * @template {Name} N @param {N} operation @param {() => object | null} [more] arguments
   * @returns {Reading<N>}
   */
  function reading(operation, more = () => ({})) {
    const shown = signal(0);
    function args() {
      const own = shown.value && offers(operation) ? more() : null;
      const all = own && { market: name.value, ...own, at: changes.value };
      return all?.market === "" ? null : all;
    }
    const feed = feeds.custom(
      args,
      ({ at: _, ...given }, stop) => call(operation, /** @type {any} */ (given), stop),
      { anyBuild: true, inline: true },
    );
    return {
      feed,
      shown,
      get value() {
        const market = feed.args?.market;
        return market === null || market === name.value ? feed.value : null;
      },
    };
  }

  const [saving, done] = [writing(), signal(/** @type {Done | null} */ (null))];
  const place = computed(() => `${name.value} ${tab.value.id}`);
  place.subscribe(() => {
    saving.forgetError();
    done.value = null;
  });
  return { name, reading, saving, done };
}

/** @template {Name} N @param {Reading<N>} reading */
export function useReading(reading) {
  useLayoutEffect(() => {
    reading.shown.value += 1;
    return () => {
      reading.shown.value -= 1;
    };
  }, [reading]);
  return reading.value;
}
