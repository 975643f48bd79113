/** One ranked site in the list, and its figures when it is opened. */

/** @import { Evaluation, Site } from "./state.js" */
import { useApp, useMarket } from "../context.js";
import { isUnfitted, worded } from "../market/trust.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button } from "../ui/controls.js";
import { amount, Facts } from "../ui/figures.js";
import {
  classes,
  count,
  joined,
  paysBack,
  percent,
  reachMissing,
  shortDollars,
  signedPercent,
} from "../ui/format.js";
import { openAs, siteKind } from "./wording.js";

/**
 * Dollars, or an index under a weak fit.
 * @param {Evaluation} found @param {number | null} value @param {string} name
 */
function figure({ unit }, value, name) {
  if (value === null) return "–";
  if (unit === "index")
    return html`<span class="amount" data-figure=${name}>${count(value)}</span>`;
  return html`<span class=${classes(value < 0 && "loss")}>${amount(value, name)}</span>`;
}

/** @param {{found: Evaluation, site: Site}} props */
export function SiteRow({ found, site }) {
  const [{ sites, map, view }, market] = [useApp(), useMarket()];
  const [open, by] = [sites.openId.value === site.id, found.ranked_by];
  function toggle() {
    sites.toggle(site);
    map.camera.reveal(site);
  }
  const sells = isUnfitted(found) ? "Unfitted sales" : "Sells";
  const about = joined([
    openAs(market, view.value.add, site),
    site.sales === null ? siteKind(market, site) : `${sells} ${shortDollars(site.sales)}`,
    !isUnfitted(found) && site.payback_years && paysBack(site.payback_years),
    site.in_territory_of?.length && `in the territory of ${site.in_territory_of.join(", ")}`,
    reachMissing(site),
  ]);
  return html`<li class=${open ? "open" : null} data-site=${site.id}>
    <div class="row">
      <button class="opener inline" type="button" aria-expanded=${open} onClick=${toggle}>
        <span class="badge site">${site.rank}</span>
        <span class="naming">
          <span class="name" title=${site.name}>${site.name}</span>
          <span class="hint" title=${about}>${about}</span>
        </span>
        ${by && html`<span class="figures">${figure(found, site[by], "measure")}</span>`}
      </button>
    </div>
    ${open && html`<${SiteDetails} found=${found} site=${site} />`}
  </li>`;
}

/** @param {{found: Evaluation, site: Site}} props */
function SiteDetails({ found, site }) {
  const [{ sites }, market] = [useApp(), useMarket()];
  const inDollars = found.unit === "dollars";
  const [sales, low, high, net] = inDollars
    ? [site.sales, site.sales_low, site.sales_high, site.net_new_sales]
    : [site.index, site.index_low, site.index_high, site.net_new_index];
  const label = inDollars ? worded(found, "Sales a year") : "Sales, average store = 100";
  const forecast = [
    [label, figure(found, sales, "sales")],
    ["80% range", low !== null && [figure(found, low, "low"), " to ", figure(found, high, "high")]],
    ["New to the chain", figure(found, net, "net")],
    [
      "Its 80% range",
      site.net_new_sales_low !== null &&
        site.net_new_sales_high !== null && [
          amount(site.net_new_sales_low),
          " to ",
          amount(site.net_new_sales_high),
        ],
    ],
  ];
  const cash = found.ranked_by && !isUnfitted(found);
  const rows = [
    ...(found.ranked_by ? forecast : []),
    ["NPV", cash && site.npv !== null && figure(found, site.npv, "npv")],
    ["IRR", cash && site.irr !== null && percent(site.irr)],
    ["Breaks even at", site.break_even_sales !== null && amount(site.break_even_sales)],
    ["Cost to open", amount(site.cost)],
  ];
  const losses = (found.ranked_by ? site.takes_from.slice(0, 4) : []).map((loss) => [
    loss.name || loss.id,
    [loss.lost !== null && [amount(loss.lost), " · "], `${percent(loss.share)} of its sales`],
  ]);
  const drivers = (found.ranked_by ? site.drivers.slice(0, 4) : []).map(({ name, effect }) => [
    name,
    signedPercent(effect, 0),
  ]);
  const unlike = site.unlike_in.join(", ").toLowerCase();
  const area = site.floor_area && `${count(site.floor_area)} sq ft`;
  const alike = site.similar_stores.map(({ id, name }) => name || id).join(", ");
  function add() {
    sites.addToScenario(site);
    focusSoon("#tab-sites");
  }
  return html`<div class="editor">
    <div class="across stack">
      <p class="hint">${joined([site.address, siteKind(market, site), area])}</p>
      <${Facts} rows=${rows.filter(([, value]) => value)} />
      ${unlike && html`<p class="hint">Unlike any of our stores in ${unlike}, so its range is wider.</p>`}
      ${drivers.length > 0 && html`<div><h3>Against our usual store</h3><${Facts} rows=${drivers} /></div>`}
      ${losses.length > 0 && html`<div><h3>Takes from</h3><${Facts} rows=${losses} /></div>`}
      ${alike && html`<div><h3>Most like</h3><p class="hint">${alike}</p></div>`}
      ${
        !site.open &&
        html`<${Button} icon="plus" off=${!sites.ranking.fresh} onClick=${add}>Add to the scenario<//>`
      }
    </div>
  </div>`;
}
