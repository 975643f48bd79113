/** "Whitespace": how many more stores each county or town can hold. */

/** @import { Result } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Printable } from "../export/state.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp } from "../context.js";
import { PrintButton, WorkbookButton } from "../export/menu.js";
import { lackOf, Needs } from "../plan/needs.js";
import { WhitespaceRules } from "../plan/rules/form.js";
import { MarkedSites } from "../plan/rules/marked.js";
import { HurdleRate } from "../plan/rules/money.js";
import { chanceFigure } from "../plan/wording.js";
import { html, useSignal } from "../preact.js";
import { scrollSoon } from "../ui/browser.js";
import { Button, NumberInput, Select } from "../ui/controls.js";
import { inPercent } from "../ui/fields.js";
import { amount, delta, Facts, Hints, indexDelta } from "../ui/figures.js";
import { classes, count, counted, joined, messagesOf, percent, titled } from "../ui/format.js";
import { LongProgress } from "../ui/long-progress.js";
import { whitespaceScene } from "./scene.js";
import { USUAL_INDEX } from "./state.js";

/** @typedef {Result<"whitespace">} Room */

const MOST_ROWS = 50;
/** So many of the areas with no room are listed at first, by how near they come. */
const NEAREST = 5;
const OWN_CAVEATS = /^(picks_limited|supply_limits_count|far_beyond_today|no_yearly_cost|weak_fit)/;
const MEASURES = [
  ["cash", "Its return"],
  ["sales", "Its sales alone"],
];

/** @param {App} app @returns {Printable} */
const reportOf = ({ whitespace }) => ({
  title: "Whitespace report",
  operation: "whitespace",
  args: whitespace.counting.feed.freshArgs,
});

/** @type {Tab} */
export const whitespaceTab = {
  id: "whitespace",
  Label: () => "Whitespace",
  needs: "whitespace",
  printables: (app) => [reportOf(app)],
  scene: whitespaceScene,
  Body: Whitespace,
};

function Whitespace() {
  const app = useApp();
  const { counting, shown } = app.whitespace;
  return html`
    <${Hurdle} />
    <div class="scroll planning">
      <${WhitespaceRules} /><${MarkedSites} only="excluded" />
      ${shown.value && html`<${Counted} room=${shown.value} />`}
    </div>
    <div class="under-way">
      <${LongProgress} of=${counting} start="Start the count">Counting the room for stores…<//>
    </div>
    <div class="panel-foot aside inline wrapping">
      <${PrintButton} printable=${reportOf(app)} title="Print the whitespace report">Print<//>
      <${WorkbookButton} printable=${reportOf(app)} title="Whitespace report in Excel">Excel<//>
    </div>`;
}

function Hurdle() {
  const app = useApp();
  const { minIndex, groupings, shown, set } = app.whitespace;
  const lack = lackOf(app);
  const kinds = /** @type {const} */ (["county", "town"]).filter((by) => groupings.value?.[by]);
  const by = app.view.value.room?.by ?? shown.value?.by ?? kinds[0];
  const measure = minIndex.value === null ? "cash" : "sales";
  return html`<div class="hurdle aside">
    <${Select} label="Judge a store by" value=${measure} options=${lack ? MEASURES.slice(1) : MEASURES}
      onChoose=${(/** @type {string} */ to) => set({ min_index: to === "cash" ? null : USUAL_INDEX })} />
    ${
      measure === "cash"
        ? html`<${HurdleRate} />`
        : html`<${NumberInput} label="% of our average" min="1" max="10000" value=${minIndex.value}
            onCommit=${(/** @type {number} */ to) => set({ min_index: to })} />`
    }
    ${
      kinds.length > 1 &&
      html`<${Select} label="Count by" value=${by} options=${kinds.map((one) => [one, titled(one)])}
        onChoose=${(/** @type {Room["by"]} */ to) => set({ by: to })} />`
    }
    <${Needs} subject="A hurdle rate needs" lack=${lack} />
  </div>`;
}

/** @param {Room["areas"][number] | Room} one */
function figuresOf(
  { capital, net_new_sales: sales, net_new_index: index, profit, npv },
  name = "",
) {
  return [
    capital !== null && ["Cost to open", amount(capital, `${name}capital`)],
    sales === null
      ? ["Net new sales, average store = 100", indexDelta(index)]
      : ["Net new sales a year", amount(sales, `${name}sales`)],
    profit !== null && ["Profit a year", amount(profit, `${name}profit`)],
    npv !== null && ["NPV at the hurdle rate", amount(npv, `${name}npv`)],
  ].filter(Boolean);
}

/** @param {{room: Room & {words: {kind: string, text: string}[]}}} props */
function Counted({ room }) {
  const { counting, openName } = useApp().whitespace;
  const roomy = room.areas.filter((area) => area.more || area.more_without_caps);
  const areas = [...roomy, ...room.areas.filter((area) => !roomy.includes(area))];
  const extra = useSignal(0);
  const most = Math.min(roomy.length + NEAREST, MOST_ROWS) + extra.value;
  const listed = areas.filter(({ name }, at) => at < most || name === openName.value);
  const hurdle =
    room.hurdle_rate === null
      ? `would each add at least ${room.min_index}% of what our average store sells`
      : `would each earn at least ${inPercent(room.hurdle_rate)}% a year`;
  const sentences = room.words.filter(({ kind }) => kind === "sentence").map(({ text }) => text);
  function showMore() {
    extra.value += MOST_ROWS;
  }
  return html`<div id="whitespace" class=${classes(!counting.feed.fresh && "stale")}>
    <div class="headline">
      <div role="status">
        <p class="gain" data-figure="more">
          ${room.more ? `${room.at_limit ? "At least " : ""}${counted(room.more, "more store")}` : "No more stores"}
        </p>
        <p class="hint">${hurdle}. We have ${count(room.stores)} now.</p>
      </div>
      ${room.more > 0 && html`<${Facts} rows=${figuresOf(room)} />`}
      ${messagesOf(room.caveats, OWN_CAVEATS).map((line) => html`<p class="proof">${line}</p>`)}
    </div>
    <ol class="rows picks">
      ${listed.map((area) => html`<${AreaRow} key=${area.name} room=${room} area=${area} />`)}
    </ol>
    <div class="aside stack">
      ${
        areas.length > most &&
        html`<${Button} class="small" onClick=${showMore}>Show more of the ${count(areas.length)}<//>`
      }
      <${Hints} lines=${[...sentences, ...messagesOf(room.caveats, /^candidates_/)]} />
    </div>
  </div>`;
}

/** @param {{room: Room, area: Room["areas"][number]}} props */
function AreaRow({ room, area }) {
  const { whitespace, map } = useApp();
  const { name, stores, more, more_without_caps: uncapped, next_share: next } = area;
  const open = whitespace.openName.value === name;
  const sites = room.sites.filter((site) => site.area === name);
  function toggle() {
    whitespace.openName.value = open ? null : name;
    scrollSoon("#whitespace .open");
    if (!open && sites.length) map.camera.reveal(sites[0]);
  }
  const nearly = next && percent(Math.min(next, 0.99), 0);
  const about = [
    `${count(stores)} now`,
    uncapped !== null && uncapped !== more && `room for ${count(uncapped)} with unlimited supply`,
    !more && nearly && `best site has ${nearly} of the sales needed`,
  ];
  const own = sites.map((site) => [
    joined([site.place?.replace(/^Unincorporated /, "") ?? "Site", titled(site.type)]),
    joined([
      site.irr !== null && `IRR ${percent(site.irr, 0)}`,
      site.chance !== null && `${chanceFigure(site.chance)} chance`,
      site.irr === null && `index ${count(site.net_new_index ?? 0)}`,
    ]),
  ]);
  const worth = area.npv === null ? indexDelta(area.net_new_index) : delta(area.npv, "area-worth");
  return html`<li data-area=${name} class=${open ? "open" : null}>
    <button class="row" type="button" aria-expanded=${open} onClick=${toggle}>
      <span class=${classes("tally", more && "some")} title="More stores">${count(more)}</span>
      <span class="naming">
        <span class="name" title=${name}>${name}</span><span class="hint">${joined(about)}</span>
      </span>
      <span class="figures">
        ${worth}${worth && html`<span class="hint">${area.npv === null ? "index" : "NPV"}</span>`}
      </span>
    </button>
    ${
      open &&
      html`<div class="editor">
        ${more > 0 && html`<div class="across"><${Facts} rows=${figuresOf(area, "area-")} /></div>`}
        ${more > 0 && html`<div class="across"><h3>Its sites</h3><${Facts} rows=${own} /></div>`}
        <p class="hint across">
          ${nearly ? `One more would have ${nearly} of the sales that it needs.` : "The rules leave no further site here."}
        </p>
      </div>`
    }
  </li>`;
}
