/** The first screen: the markets that can be opened, and making one of a place. */

/** @import { Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { createImporting } from "../importing/state.js" */
/** @import { createSetup } from "./setup.js" */
import { batch, computed, signal } from "../preact.js";
import { titled } from "../ui/format.js";
import { hashOf } from "../view/link.js";

/** @typedef {Result<"areas">["areas"][number]} Area */
/** @typedef {{area: Area, name: string, trade: string, km: string}} Draft */

/**
 * @param {Core} core @param {ReturnType<typeof createImporting>} importing
 * @param {ReturnType<typeof createSetup>} setup
 */
export function createStart(core, importing, setup) {
  const { feeds, view, markets, starting, openMarket, arrange, layout } = core;
  const query = signal("");
  /** The market that is about to be made of a place. */
  const draft = signal(/** @type {Draft | null} */ (null));
  const making = core.writing();
  const areas = feeds.of(
    "areas",
    () => (starting.value && query.value.trim()[1] ? { query: query.value.trim() } : null),
    { anyBuild: true, inline: true },
  );

  /** The market that was open keeps its scenario. @param {string} name */
  function open(name) {
    batch(() => {
      if (view.peek().market === name) history.pushState(view.peek(), "", hashOf(view.peek()));
      else {
        openMarket(name);
        if (layout.peek().tab.startsWith("setup-")) arrange({ tab: "stores" });
      }
      starting.value = false;
    });
  }

  /** @param {string} name of a market that has just been made */
  function begin(name) {
    batch(() => {
      open(name);
      setup.resume();
    });
  }
  // A market may have been made elsewhere since the list was read.
  starting.subscribe((shown) => shown && markets.value && markets.refresh());
  importing.created.subscribe((made) => made && begin(made.market));

  return {
    query,
    areas,
    draft,
    making,
    open,
    /** The user's own markets, without the examples. */
    own: computed(() => {
      const { markets: all = [], examples = [] } = markets.value ?? {};
      return all.map(({ name }) => name).filter((name) => !examples.includes(name));
    }),
    /** @param {string} name */
    titleOf(name) {
      const titles = markets.value?.titles ?? {};
      const title = titles[name] ?? name;
      const isShared = Object.values(titles).filter((one) => one === title).length > 1;
      return title === name ? titled(name) : isShared ? `${title} (${name})` : title;
    },
    /** @param {Area} area */
    pick(area) {
      making.forgetError();
      draft.value = { area, name: area.name, trade: "blank", km: "50" };
    },
    /** @param {Draft} wanted */
    async make({ area, name, trade, km }) {
      const where =
        area.argument === "around"
          ? { around: area.name, km: Number(km) }
          : area.argument === "states"
            ? { states: area.name }
            : { counties: area.name };
      const made = await making.run("create_market", { ...where, name, trade });
      if (!made?.market) return;
      [draft.value, query.value] = [null, ""];
      begin(made.market);
    },
  };
}
