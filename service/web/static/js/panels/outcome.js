/** Across the top: what the market spends, what we capture, and where the rest goes. */

/** @import { Part, WhatIf } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { market, outcome } from "../state/data.js";
import { amount, delta, staleIf } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { percent } from "../ui/format.js";

/**
 * Each part's key, label and meaning, and whether more of it is bad (-1) or neither.
 * @type {[Part, string, string, number][]}
 */
const REST = [
  ["competitors", "Competitors", "Spent at competitors' stores", 0],
  ["outside", "Outside", "Spent elsewhere, such as online, although a store is in reach", 0],
  ["out_of_reach", "Out of reach", "Demand with no store in reach that carries it", 0],
  ["lost_to_caps", "Lost to caps", "Ours, but more than our centers can ship", -1],
];

export function outcomeStrip() {
  const now = outcome.value;
  /** @param {Child} content */
  const value = (content) => h("p.value", {}, content ?? "–");
  const parts = REST.map(([key, label, meaning, good]) =>
    figure(key, label, meaning, value(now && partOf(now, key, good))),
  );
  return h(
    "div.strip",
    { class: staleIf(outcome) },
    figure("market", "Market spend", "All demand in the market", [
      value(now && amount(now.scenario.market, "market")),
      h("p.under", {}, market.value && `a year on ${market.value.trade}`),
    ]),
    figure("revenue", "We capture", "Our revenue a year after supply caps, in average weeks", [
      value(now && [amount(now.scenario.revenue, "revenue"), delta(now.change.revenue, "change")]),
      h("p.under", {}, now && captureLine(now)),
    ]),
    h(
      "div.rest",
      {},
      h("div.parts", {}, parts),
      h("div.split", { "aria-hidden": true }, now && split(now)),
    ),
  );
}

/** @param {string} key @param {string} label @param {string} meaning @param {Child} body */
function figure(key, label, meaning, body) {
  const swatch = key !== "market" && h("span.swatch");
  return h("div", { class: `part-${key}` }, h("h2", { title: meaning }, swatch, label), body);
}

/** @param {WhatIf} now */
function captureLine({ scenario, change }) {
  return [
    h("span", { "data-figure": "share" }, percent(scenario.share)),
    " share · ",
    amount(scenario.calendar_revenue, "calendar_revenue"),
    " after peak weeks ",
    h("span.wide-only", {}, delta(change.calendar_revenue, "calendar_revenue-change")),
  ];
}

/** @param {WhatIf} now @param {Part} key @param {number} good */
function partOf({ breakdown, baseline_breakdown }, key, good) {
  const change = breakdown[key] - baseline_breakdown[key];
  return [amount(breakdown[key], key), delta(change, `${key}-change`, good)];
}

/** @param {WhatIf} now */
function split({ breakdown, scenario }) {
  /** @type {Part[]} */
  const keys = ["revenue", ...REST.map(([key]) => key)];
  return keys
    .filter((key) => breakdown[key] >= 1)
    .map((key) => {
      const style = { "flex-grow": String(breakdown[key] / scenario.market) };
      return h("span", { key, class: `part-${key}`, style });
    });
}
