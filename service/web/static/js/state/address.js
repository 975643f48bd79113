/** Keeps the address bar and the view in step, so that back, forward and reload work. */

/** @import { View } from "./view.js" */
import { link, markets } from "./data.js";
import { hashOf } from "./link.js";
import { arrive, onCommit, set, state, watch } from "./store.js";
import { blankView, viewOf } from "./view.js";

/** Browsers refuse rapid changes of address, which a held arrow key would make. */
const REPLACE_AFTER_MS = 150;

/** @type {{timer: number, view: View} | null} */
let waiting = null;

export function followAddress() {
  onCommit(write);
  watch(receive);
  addEventListener("popstate", (event) => {
    forget();
    // Our own entries carry their view, so Back works with the server stopped.
    if (event.state?.market) arrive({ ...blankView(""), ...event.state });
    else read();
  });
  read();
}

const read = () => set({ link: location.hash.slice(1), notice: null });

/** @param {View} view @param {boolean} replace */
function write(view, replace) {
  if (replace) {
    forget();
    waiting = { view, timer: setTimeout(flush, REPLACE_AFTER_MS) };
  } else {
    flush();
    history.pushState(view, "", hashOf(view));
  }
}

function flush() {
  if (waiting) history.replaceState(waiting.view, "", hashOf(waiting.view));
  forget();
}

function forget() {
  clearTimeout(waiting?.timer);
  waiting = null;
}

/** Once the server has read the link, show it, and say what could not be used. */
function receive() {
  const market = markets.value?.default;
  if (state.link === null || !market) return;
  if (state.link === "") return show(blankView(market));
  if (link.fresh) {
    const lines = link.fresh.dropped.map(({ part, reason }) => `${part}: ${reason}`);
    if (lines.length) set({ notice: { title: "Parts of this link could not be used.", lines } });
    show(viewOf(link.fresh, market));
  } else if (link.error?.kind === "input") {
    set({ notice: { title: "This link could not be read.", lines: [link.error.message] } });
    show(state.view.market ? state.view : blankView(market));
  }
}

/** The hash stays as it came, so that a broken one can be mended by hand. @param {View} view */
function show(view) {
  history.replaceState(view, "");
  arrive(view);
}
