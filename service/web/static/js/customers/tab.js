/** "Customers": where each store's customers live, beside where the model has them. */

/** @import { Market, Result } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Scene } from "../map/panel.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { scaleOf } from "/static/maps/scales.js";
import { TRADE_BREAKS, TRADE_SHARE } from "/static/maps/trade-areas.js";
import { useApp, useMarket } from "../context.js";
import { inTheme, rampOf } from "../map/colours.js";
import { html } from "../preact.js";
import { Segmented, Select } from "../ui/controls.js";
import { Hints, staleIf } from "../ui/figures.js";
import { messagesOf, percent } from "../ui/format.js";
import { Missing } from "../ui/missing.js";
import { Progress } from "../ui/progress.js";
import { Words } from "../ui/words.js";

const SIDES = { observed: "Where customers live", modelled: "Where the model has them" };

/** @type {Tab} */
export const customersTab = {
  id: "customers",
  Label: () => "Customers",
  size: "wide",
  needs: "compare_trade_areas",
  Body: TradeAreas,
  printables(app) {
    const feed = feedOf(app);
    return [{ title: "Trade areas", operation: "compare_trade_areas", args: feed.freshArgs }];
  },
  scene: withTradeArea,
};

/** @param {App} app */
const feedOf = ({ customers }) => (customers.chosen.value ? customers.store : customers.chain);

function TradeAreas() {
  const [app, market] = [useApp(), useMarket()];
  const { chain, chosen, side } = app.customers;
  if (!market.has_customers) {
    return html`<${Missing} kind="customers" action="Load customers">
      Loyalty or delivery records show where each store's customers really live, and so how far
      people travel. Only sums by store and zone are kept.
    <//>`;
  }
  const feed = feedOf(app);
  const stores = (chain.value?.stores ?? []).toSorted((a, b) => a.name.localeCompare(b.name));
  /** @param {typeof side.value} to */
  function turn(to) {
    side.value = to;
  }
  return html`
    <div class="controls aside wrapping">
      <${Select} label="Store to show on the map" value=${chosen.value?.id ?? ""}
        options=${[["", "None: list them all"], ...stores.map(({ id, name }) => [id, name])]}
        onChoose=${(/** @type {string} */ id) => app.commit({ store: id || null })} />
      ${
        chosen.value &&
        html`<${Segmented} label="Trade area" value=${side.value} options=${Object.entries(SIDES)}
          onChoose=${turn} />`
      }
    </div>
    <${Progress} of=${feed}>Comparing the trade areas…<//>
    ${
      feed.value &&
      html`<div class="scroll aside stack top ${staleIf(feed)}" id="trade-areas">
        <${Words} blocks=${feed.value.words} />
        <${Hints} lines=${messagesOf(feed.value.caveats, /customer/)} />
      </div>`
    }`;
}

/** The same colours for the same answer, which spares the map a redraw. */
const painted = new WeakMap();

/** @param {Scene} scene @param {App} app @returns {Scene} */
function withTradeArea(scene, { customers, dark }) {
  const [found, side] = [customers.chosen.value && customers.store.fresh, customers.side.value];
  if (!found) return scene;
  const key = `${side} ${dark.value}`;
  const kept = painted.get(found) ?? {};
  kept[key] ??= paint(scene.market, found.zones, side, dark.value);
  painted.set(found, kept);
  const { values } = kept[key];
  return {
    ...scene,
    colours: kept[key],
    legend: { title: SIDES[side], unit: `Share of ${found.stores[0].name}'s trade` },
    describe: (at) => [scene.describe(at)[0], `${percent(values[at])} of its trade`],
  };
}

/**
 * @param {Market} market @param {Result<"compare_trade_areas">["zones"]} zones
 * @param {keyof typeof SIDES} side @param {boolean} dark
 */
function paint(market, zones, side, dark) {
  const shares = new Map(zones.map((zone) => [zone.geoid, zone[side]]));
  const values = market.features.map(({ properties }) => shares.get(properties.geoid) ?? 0);
  const layer = { ...TRADE_SHARE, colors: rampOf(TRADE_SHARE, dark) };
  return { values, scale: inTheme(scaleOf(layer, values, { breaks: TRADE_BREAKS }), dark) };
}
