/** Keeps the address bar and the view in step, so that back, forward and reload work. */

/** @import { Core } from "../app.js" */
/** @import { View } from "./view.js" */
import { effect } from "../preact.js";
import { hashOf } from "./link.js";
import { blankView, viewOf } from "./view.js";

/** Browsers refuse rapid changes of address, which a held arrow key would make. */
const REPLACE_AFTER_MS = 150;

/** The address of the first screen. */
export const START_HASH = "#start";

/** @param {Core} core */
export function followAddress(core) {
  const { view, committed, unreadLink, starting, arrive, feeds, markets, notice } = core;
  /** @type {{timer: number, view: View} | null} */
  let delayed = null;

  function dropDelayed() {
    clearTimeout(delayed?.timer);
    delayed = null;
  }
  function writeDelayed() {
    if (delayed) history.replaceState(delayed.view, "", hashOf(delayed.view));
    dropDelayed();
  }
  committed.subscribe((change) => {
    if (change?.replace) {
      dropDelayed();
      delayed = { view: change.view, timer: setTimeout(writeDelayed, REPLACE_AFTER_MS) };
    } else if (change) {
      writeDelayed();
      history.pushState(change.view, "", hashOf(change.view));
    }
  });

  function readHash() {
    notice.value = null;
    const { hash } = location;
    starting.value = hash === "" || hash === START_HASH;
    unreadLink.value = hash === START_HASH ? null : hash.slice(1);
  }
  addEventListener("popstate", (event) => {
    dropDelayed();
    // Our own entries carry their view, so Back works with the server stopped.
    if (event.state?.market) arrive({ ...blankView(""), ...event.state });
    else readHash();
  });
  readHash();

  /** The hash stays as it came, so that a broken one can be mended by hand. @param {View} next */
  function show(next) {
    history.replaceState(next, "");
    arrive(next);
  }
  const loaded = feeds.of(
    "load_view",
    () => (unreadLink.value ? { link: unreadLink.value } : null),
    {
      anyBuild: true,
    },
  );
  // Once the server has read the link, show it, and say what could not be used.
  effect(() => {
    const [link, market] = [unreadLink.value, markets.value?.default];
    if (link === null || !market) return;
    if (link === "" && !markets.value?.chosen) unreadLink.value = null;
    else if (link === "") show(blankView(market));
    else if (loaded.fresh) {
      const lines = loaded.fresh.dropped.map(({ part, reason }) => `${part}: ${reason}`);
      if (lines.length) notice.value = { title: "Parts of this link could not be used.", lines };
      show(viewOf(loaded.fresh));
    } else if (loaded.error?.kind === "input") {
      notice.value = { title: "This link could not be read.", lines: [loaded.error.message] };
      // No link to a market that does not build can be read, yet its history has to be reached.
      const named = new URLSearchParams(link).get("market");
      const isKnown = markets.value?.markets.some(({ name }) => name === named);
      if (named && isKnown && named !== view.value.market) show(blankView(named));
      else show(view.value.market ? view.value : blankView(market));
    }
  });
  effect(() => {
    const cause = core.market.error?.message;
    if (cause && notice.value?.lines?.[0] === cause) notice.value = null; // it is said once
  });
}
