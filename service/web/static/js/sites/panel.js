/** "Sites": a broker's list, or the market's imported candidates, best first. */

/** @import { Market } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Evaluation, Verdict } from "./types.js" */
import { reveal } from "../map/camera.js";
import { market } from "../state/data.js";
import { state } from "../state/store.js";
import { addedIds } from "../state/view.js";
import { amount, button, facts, iconButton, waiting } from "../ui/controls.js";
import { byId, focusSoon, h } from "../ui/dom.js";
import { count, counted, letter, money, paysBack, percent, storeKind } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import {
  addToScenario,
  dropFile,
  list,
  listedSites,
  ranking,
  reading,
  takeFile,
  toggleSite,
} from "./data.js";
import { account, question, readingButton, refusal } from "./reading.js";

/** @type {Record<string, string>} */
export const MEASURES = {
  profit: "Profit a year",
  net_new_sales: "Net new sales a year",
  net_new_index: "Net new, average store = 100",
};
/** Caveats that change how the list should be read. The others are about the market. */
const OWN_CAVEATS = /^(not_fitted|no_margin|no_yearly_cost|rent_missing|\w+_fit|(sites|sizes?)_)/;

/** @param {Evaluation} found */
export const ownCaveats = ({ caveats }) =>
  caveats.filter(({ code }) => OWN_CAVEATS.test(code)).map(({ message }) => message);

/** @type {Tab} */
export const sitesTab = {
  id: "sites",
  label: () => "Sites",
  body: () => market.value && [picker(), body(market.value)],
};

function picker() {
  /** @param {{target: HTMLInputElement}} event */
  function onchange({ target }) {
    if (target.files?.[0]) takeFile(target.files[0]);
    target.value = ""; // so that the same file, once corrected, can be chosen again
  }
  return h("input", { id: "site-file", type: "file", hidden: true, onchange });
}

const browse = () => byId("site-file").click();

/** @param {Market} here */
function body(here) {
  if (!list.file && !here.candidates) return invitation();
  const found = list.file && reading.value;
  const forget = () => {
    dropFile();
    focusSoon("#tab-sites");
  };
  return [
    h(
      "div.list-source",
      {},
      h(
        "div.naming",
        {},
        h("strong.name", {}, list.file?.name ?? "Imported candidates"),
        found && !found.question && readingButton(found),
        !list.file && h("span.hint", {}, counted(here.candidates, "site")),
      ),
      iconButton("upload", "Choose another file", browse),
      list.file && iconButton("close", "Put this file away", forget),
    ),
    h("div.scroll", { id: "sites" }, obstacle() || ranked(here)),
  ];
}

function invitation() {
  return h(
    "div.drop-zone",
    {},
    icon("upload"),
    h("h2", {}, "Drop a broker's list here"),
    h("p", {}, "Each site is ranked on what it adds, after what it takes from our stores."),
    button("Choose a file", browse, { class: "primary" }),
    h(
      "p.hint",
      {},
      "CSV, xlsx, GeoJSON or a zipped shapefile, with coordinates or US addresses. Floor area,",
      " rent and cost are used if given. Nothing is saved. Addresses without coordinates go to",
      " the Census geocoder only if you allow it.",
    ),
  );
}

/** Why there is no ranking to show. @returns {Child} */
function obstacle() {
  const [error, found] = [reading.error ?? ranking.error, list.file && reading.value];
  if (error) return error.kind === "input" && h("div.aside", {}, refusal(error.message));
  if (list.file && !found) return waiting("Reading the file…");
  if (found?.question) return h("div.aside", {}, question(found.question));
  if (found && !found.sites.length) return h("div.aside", {}, account(found));
  return !ranking.value && waiting("Judging each site…");
}

/** @param {Market} here */
function ranked(here) {
  const [found, sites] = [ranking.value, listedSites()];
  if (!found || ranking.error) return null;
  const more = found.sites.length - sites.length;
  const remarks = [
    more > 0 && `${count(more)} more are not shown. \`candy evaluate\` lists them all.`,
    ...ownCaveats(found),
  ];
  const whyUnranked = found.caveats.find(({ code }) => code === "cannot_rank")?.message;
  return h(
    "div",
    { class: ranking.fresh ? null : "stale" },
    found.ranked_by
      ? h("div.list-head", {}, h("h2", {}, "If it alone opens"), MEASURES[found.ranked_by])
      : h(
          "div.aside.stack",
          {},
          h("h2", {}, "These sites cannot be ranked"),
          h("p", {}, whyUnranked),
        ),
    h(
      "ol.rows",
      {},
      sites.map((site) => row(here, found, site)),
    ),
    h(
      "div.aside.stack",
      {},
      remarks.map((text) => text && h("p.hint", {}, text)),
    ),
  );
}

/** @param {Market} here @param {Verdict} site */
export const kindOf = (here, site) =>
  storeKind(here, { ...site, size: Number(site.size.toPrecision(3)) });

/** @param {Market} here @param {Verdict} site */
export function openAs(here, { open_as }) {
  if (open_as === null) return null;
  const index = addedIds(here, state.view.add).indexOf(open_as);
  return index < 0 ? "Open already" : `Added as ${letter(index)}`;
}

/** @param {Evaluation} found @param {number | null} value @param {string} name */
function figure({ unit }, value, name) {
  if (value === null) return "–";
  if (unit === "index") return h("span.amount", { "data-figure": name }, count(value));
  return h("span", { class: value < 0 ? "loss" : null }, amount(value, name));
}

/** @param {Market} here @param {Evaluation} found @param {Verdict} site */
function row(here, found, site) {
  const open = list.open === site.id;
  const onclick = () => {
    toggleSite(site);
    reveal(site);
  };
  const sales = site.sales === null ? kindOf(here, site) : `Sells ${money(site.sales)}`;
  const payback = site.payback_years && paysBack(site.payback_years);
  return h(
    "li",
    { key: site.id, class: open ? "open" : null, "data-site": site.id },
    h(
      "div.row",
      {},
      h(
        "button.opener",
        { type: "button", "aria-expanded": open, onclick },
        h("span.badge.site", {}, site.rank),
        h(
          "span.naming",
          {},
          h("span.name", { title: site.name }, site.name),
          h("span.hint", {}, [openAs(here, site), sales, payback].filter(Boolean).join(" · ")),
        ),
        found.ranked_by && h("span.figures", {}, figure(found, site[found.ranked_by], "measure")),
      ),
    ),
    open && details(here, found, site),
  );
}

/** @param {Market} here @param {Evaluation} found @param {Verdict} site */
function details(here, found, site) {
  const dollars = found.unit === "dollars";
  const [sales, low, high, net] = dollars
    ? [site.sales, site.sales_low, site.sales_high, site.net_new_sales]
    : [site.index, site.index_low, site.index_high, site.net_new_index];
  const range = low !== null && [figure(found, low, "low"), " to ", figure(found, high, "high")];
  const even = site.break_even_sales;
  /** @type {[string, Child][]} */
  const forecast = [
    [dollars ? "Sales a year" : "Sales, average store = 100", figure(found, sales, "sales")],
    ["80% range", range],
    ["New to the chain", figure(found, net, "net")],
  ];
  /** @type {[string, Child][]} */
  const lines = [
    ...(found.ranked_by ? forecast : []),
    ["Breaks even at", even !== null && amount(even)],
    ["Cost to open", amount(site.cost)],
  ];
  /** @type {[string, Child][]} */
  const losses = site.takes_from
    .slice(0, 4)
    .map(({ id, name, lost, share }) => [
      name || id,
      [lost !== null && [amount(lost), " · "], `${percent(share)} of its sales`],
    ]);
  const area = site.floor_area && `${count(site.floor_area)} sq ft`;
  const alike = site.similar_stores.map(({ id, name }) => name || id).join(", ");
  const add = () => {
    addToScenario(here, site);
    focusSoon("#tab-sites");
  };
  return h(
    "div.editor",
    {},
    h(
      "div.across.stack",
      {},
      h("p.hint", {}, [site.address, kindOf(here, site), area].filter(Boolean).join(" · ")),
      facts(lines.filter(([, value]) => value)),
      found.ranked_by &&
        losses.length > 0 &&
        h("div", {}, h("h3", {}, "Takes from"), facts(losses)),
      alike && h("div", {}, h("h3", {}, "Most like"), h("p.hint", {}, alike)),
      !site.open && button([icon("plus"), "Add to the scenario"], add, { off: !ranking.fresh }),
    ),
  );
}
