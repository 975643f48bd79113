/** Our stores, open, closed and proposed. */

/** @import { Market, NewStore, Result } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { letter, proposedName, storeKind } from "../market/names.js";
import { isUnfitted, showsActuals, worded } from "../market/trust.js";
import { withTerritories } from "../plan/scene.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, IconButton } from "../ui/controls.js";
import { amount, delta, Facts, Hints, indexDelta, partOf, staleIf } from "../ui/figures.js";
import { useFirstRows } from "../ui/first-rows.js";
import { count, joined, messagesOf, titled } from "../ui/format.js";
import { ChangeRow, closing, inYear, MoreChanges, Returns, useOtherChanges } from "./changes.js";
import { DriveTimes } from "./drive-times.js";
import { StoreEditor } from "./editor.js";
import { pickingRivals } from "./rivals.js";
import { gapInWords, TrackRecord } from "./track-record.js";

/** @typedef {Result<"what_if">["stores"][number]} Sales a store's row in the outcome */

/** @type {Tab} */
export const storesTab = {
  id: "stores",
  Label: () => "Stores",
  Body: Stores,
  scene: (scene, app) => pickingRivals(withTerritories(scene, app), app),
  printables: ({ outcome }) => [
    { title: "Scenario", operation: "what_if", args: outcome.freshArgs },
  ],
};

function Stores() {
  const [{ view, outcome }, market] = [useApp(), useMarket()];
  const { add } = view.value;
  const rows = outcome.value?.stores ?? [];
  const byId = new Map(rows.flatMap((row) => (row.status === "new" ? [] : [[row.id, row]])));
  // New stores come in the order of the list, which an earlier answer may count otherwise.
  const added = rows.filter(({ status }) => status === "new");
  const sales = added.length === add.length ? added : [];
  const proposed = add.map(
    (store, index) => html`<${ProposedRow} store=${store} index=${index} sales=${sales[index]} />`,
  );
  const { first, more } = useFirstRows(
    market.stores,
    ({ id }) => id === view.value.store || view.value.remove.includes(id),
  );
  const existing = first.map(
    (store) => html`<${ExistingRow} key=${store.id} store=${store} sales=${byId.get(store.id)} />`,
  );
  const others = useOtherChanges().map((change) => html`<${ChangeRow} change=${change} />`);
  const unfitted = isUnfitted(outcome.value);
  const indexed = outcome.value?.unit === "index";
  const modelled = indexed ? "Average store = 100" : worded(outcome.value, "Revenue a year");
  const changed = rows.some(({ change }) => Math.round(change));
  const actual = changed
    ? `Actual sales, ${indexed ? "index" : "unfitted"} change`
    : "Actual sales";
  const caveats = messagesOf(outcome.value?.caveats ?? [], /^unfitted_sales$/);
  const hint = html`<p class="hint aside">
    To try a site, choose a format above and click the map. Click a store for its drive times.
  </p>`;
  return html`
    <div class="adders aside inline wrapping" role="group" aria-label="Add a store">
      ${market.formats.map(({ name }) => html`<${AddButton} format=${name} />`)}
    </div>
    <div class="scroll">
      ${unfitted && html`<div class="aside"><${Hints} lines=${caveats} /></div>`}
      ${add.length > 0 && html`<${Section} title="Proposed" measure=${modelled} rows=${proposed} />`}
      <${Section} title="Existing" measure=${unfitted || indexed ? actual : modelled} rows=${existing}
        total=${market.stores.length} />
      ${more}
      ${add.length === 0 && hint}
    </div>
    <div class="scroll under-list">
      ${others.length > 0 && html`<${Section} title="Changes" measure="" rows=${others} />`}
    </div>
    <${MoreChanges} /><${Returns} />`;
}

/** @param {{title: string, measure: string, rows: Children[], total?: number}} props */
const Section = ({ title, measure, rows, total = rows.length }) =>
  html`<div id=${title.toLowerCase()}>
    <div class="list-head">
      <h2>${title}<span class="count">${count(total)}</span></h2>${measure}
    </div>
    <ul class="rows">${rows}</ul>
  </div>`;

/** @param {{format: string}} props */
function AddButton({ format }) {
  const { placing } = useApp();
  const pressed = placing.value === format;
  function press() {
    placing.value = pressed ? null : format;
    if (!pressed) focusSoon("#surface");
  }
  return html`<${Button} icon="plus" aria-pressed=${pressed} onClick=${press}>
    ${`Add ${titled(format).toLowerCase()}`}
  <//>`;
}

/** @param {{sales?: Sales}} props */
function Revenue({ sales }) {
  const { outcome } = useApp();
  return html`<span class="figures ${staleIf(outcome)}">
    ${sales && outcome.value && figuresOf(sales, outcome.value)}
  </span>`;
}

/** @param {Sales} sales @param {Result<"what_if">} outcome */
function figuresOf({ status, revenue, actual_sales: sold, change, change_index }, outcome) {
  const indexed = outcome.unit === "index";
  const moved = indexed ? indexDelta(change_index, "change") : delta(change, "change");
  if (status === "new") return indexed ? moved : amount(revenue, "revenue");
  const actual = sold ? amount(sold, "actual_sales") : "–";
  return [showsActuals(outcome) ? actual : amount(revenue, "revenue"), moved];
}

/** @param {{name: string, kind: string}} props */
const NameAndKind = ({ name, kind }) =>
  html`<span class="naming">
    <span class="name" title=${name}>${name}</span><span class="hint" title=${kind}>${kind}</span>
  </span>`;

/** @param {{store: Market["stores"][number], sales?: Sales}} props */
function ExistingRow({ store, sales }) {
  const [{ view, stores, outcome }, market] = [useApp(), useMarket()];
  const closed = view.value.remove.includes(store.id);
  const [name, verb] = [store.name || store.id, closed ? "Reopen" : "Close"];
  const open = !closed && stores.chosen.value === store.id;
  const isModelled = market.has_fit && !store.actual_sales && outcome.value?.unit === "dollars";
  const record = isModelled ? "no full year of sales, so modelled" : gapInWords(store);
  const kind = joined([storeKind(market, store), record]);
  const shut = closing(view.value.exits.find(({ id }) => id === store.id));
  const label = html`<span class="badge existing" />
    <${NameAndKind} name=${name} kind=${closed ? shut : kind} />`;
  const opener = closed
    ? html`<span class="opener inline">${label}</span>`
    : html`<button class="opener inline" type="button" aria-expanded=${open}
        onClick=${() => stores.choose(store.id)}>
        ${label}
      </button>`;
  return html`<li data-store=${store.id} class=${closed ? "closed" : open ? "open" : null}>
    <div class="row">
      ${opener}
      <${Revenue} sales=${sales} />
      <${Button} class="small row-action" aria-label="${verb} ${name}"
        onClick=${() => stores.toggleClosed(store.id)}>
        ${verb}
      <//>
    </div>
    ${open && html`<div class="editor"><${TrackRecord} store=${store} /><${DriveTimes} store=${store.id} /></div>`}
    ${closed && html`<${Recapture} id=${store.id} />`}
  </li>`;
}

/** Where a closed store's sales go. @param {{id: string}} props */
function Recapture({ id }) {
  const { outcome } = useApp();
  const gone = outcome.value?.closed_stores.find((store) => store.id === id);
  if (!gone) return null;
  const part = partOf(outcome.value?.unit, gone.captured);
  const rows = [
    ["Our other stores", part(gone.to_our_stores, "to_our_stores")],
    gone.to_new_stores > 0 && ["Proposed stores", part(gone.to_new_stores, "to_new_stores")],
    ["Competitors", part(gone.to_competitors, "to_competitors")],
    ["Outside, or out of reach", part(gone.to_outside, "to_outside")],
  ];
  return html`<div class="editor ${staleIf(outcome)}">
    <div class="across">
      <h3>Its ${worded(outcome.value, "sales")}, before supply caps, go to</h3><${Facts} rows=${rows.filter(Boolean)} />
    </div>
  </div>`;
}

/** @param {{store: NewStore, index: number, sales?: Sales}} props */
function ProposedRow({ store, index, sales }) {
  const [{ editing, stores }, market] = [useApp(), useMarket()];
  const [name, open] = [proposedName(store, index), editing.value === index];
  const old = market.stores.find(({ id }) => id === store.replaces);
  const replaces = old && `replaces ${old.name || old.id}`;
  const kind = joined([storeKind(market, sales ?? store), inYear(store), replaces]);
  function toggle() {
    if (open) editing.value = null;
    else stores.edit(index);
  }
  function remove() {
    stores.remove(index);
    focusSoon("#tab-stores");
  }
  return html`<li data-store=${sales?.id} class=${open ? "open" : null}>
    <div class="row">
      <span class="badge proposed">${letter(index)}</span>
      <${NameAndKind} name=${name} kind=${kind} />
      <${Revenue} sales=${sales} />
      <span class="row-action">
        <${IconButton} icon="edit" label="Edit ${name}" aria-expanded=${open} onClick=${toggle} />
        <${IconButton} icon="close" label="Remove ${name}" onClick=${remove} />
      </span>
    </div>
    ${open && html`<${StoreEditor} store=${store} index=${index} sales=${sales} />`}
  </li>`;
}
