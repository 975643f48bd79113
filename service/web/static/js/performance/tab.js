/** "Performance": each store's actual sales against what the saved fit predicts for its place. */

/** @import { Scene } from "../map/panel.js" */
/** @import { Store } from "../stores/track-record.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { Pins } from "../map/pins.js";
import { html } from "../preact.js";
import { gapInWords, gapOf, TrackRecord } from "../stores/track-record.js";
import { Button } from "../ui/controls.js";
import { Hints } from "../ui/figures.js";
import { useFirstRows } from "../ui/first-rows.js";
import { classes, messagesOf, shortDollars, signedPercent } from "../ui/format.js";
import { Missing } from "../ui/missing.js";

/** A smaller gap is drawn as none. */
const NOTABLE_GAP = 0.05;

/** @type {Tab} */
export const performanceTab = {
  id: "performance",
  Label: () => "Performance",
  Body: Performance,
  printables: ({ view }) => [
    { title: "Store list", operation: "store_performance", args: { market: view.value.market } },
  ],
  scene: withGaps,
};

/** The best first. @param {Store[]} stores */
const rated = (stores) =>
  stores.filter((one) => one.performance_gap != null).sort((a, b) => gapOf(b) - gapOf(a));

/** @param {Store} store */
const sideOf = (store) =>
  Math.abs(gapOf(store)) < NOTABLE_GAP ? "level" : gapOf(store) > 0 ? "above" : "below";

function Performance() {
  const [{ show, view }, market] = [useApp(), useMarket()];
  const stores = rated(market.stores);
  const { first, more } = useFirstRows(stores, ({ id }) => id === view.value.store);
  const about = "This shows which stores sell more, or less, than their places would suggest.";
  if (!market.stores_with_sales) {
    return html`<${Missing} kind="stores" action="Load stores with their sales">
      ${about} It needs a year's sales for each.
    <//>`;
  }
  const toFit = html`<${Button} onClick=${() => show("fit")}>
    ${stores.length ? "See what drives sales" : "Fit the model"}
  <//>`;
  if (!stores.length) {
    return html`<div class="missing stack"><p>${about} It needs a saved fit.</p>${toFit}</div>`;
  }
  return html`<div class="scroll" id="performers">
    <div class="aside stack">
      <p class="hint">
        Actual sales against what the fit predicts from the other stores. A gap includes the model's
        own error, so look at the store before you act on it.
      </p>
      <${Hints} lines=${messagesOf(market.caveats, /^weak_fit$/)} />
      ${toFit}
    </div>
    <div class="list-head"><h2>Best first</h2>Against predicted</div>
    <ol class="rows">${first.map((one) => html`<${Row} key=${one.id} store=${one} />`)}</ol>
    ${more}
  </div>`;
}

/** @param {{store: Store}} props */
function Row({ store }) {
  const { stores, view } = useApp();
  const open = view.value.store === store.id;
  return html`<li class=${open ? "open" : null} data-rated=${store.id}>
    <div class="row">
      <button class="opener inline" type="button" aria-expanded=${open}
        onClick=${() => stores.choose(store.id)}>
        <span class="badge existing ${sideOf(store)}" />
        <span class="naming">
          <span class="name">${store.name || store.id}</span>
          <span class="hint">Sold ${shortDollars(store.actual_sales ?? 0)}</span>
        </span>
        <strong class=${classes("delta", { above: "up", below: "down", level: "" }[sideOf(store)])}>
          ${signedPercent(gapOf(store), 0)}
        </strong>
      </button>
    </div>
    ${open && html`<div class="editor"><${TrackRecord} store=${store} /></div>`}
  </li>`;
}

/** @param {Scene} scene @returns {Scene} */
function withGaps(scene) {
  if (!rated(scene.market.stores).length) return scene;
  return {
    ...scene,
    keys: [
      ["existing above", "Above predicted", true],
      ["existing level", "Near it, or not rated", true],
      ["existing below", "Below predicted", true],
    ],
    markers: html`<${GapMarkers} />`,
  };
}

function GapMarkers() {
  const { stores } = useApp();
  /** @param {Store} store */
  const kindOf = (store) => `existing ${sideOf(store)}`;
  /** @param {Store} store */
  const titleOf = (store) => `${store.name || store.id}: ${gapInWords(store) || "not rated"}`;
  return html`<${Pins} points=${useMarket().stores} kindOf=${kindOf} titleOf=${titleOf}
    onPick=${(/** @type {Store} */ { id }) => stores.choose(id)} />`;
}
