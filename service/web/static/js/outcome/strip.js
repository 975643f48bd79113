/** Across the top: what the market spends, what we capture, and where the rest goes. */

/** @import { Result } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
import { useApp } from "../context.js";
import { isUnfitted, worded } from "../market/trust.js";
import { html } from "../preact.js";
import { amount, delta, indexDelta, staleIf } from "../ui/figures.js";
import { counted, percent } from "../ui/format.js";

/** @typedef {Result<"what_if">} Outcome */

/**
 * Each part's key, label and meaning, and whether more of it is bad (-1) or neither.
 * @type {[keyof Outcome["breakdown"], string, string, number][]}
 */
const REST = [
  ["competitors", "Competitors", "Spent at competitors' stores", 0],
  ["outside", "Outside", "Spent elsewhere, such as online, although a store is in reach", 0],
  ["out_of_reach", "Out of reach", "Demand with no store in reach that carries it", 0],
  ["lost_to_caps", "Lost to caps", "Ours, but more than our centers can ship", -1],
];

export function OutcomeStrip() {
  const { outcome, market } = useApp();
  const now = outcome.value && trusted(outcome.value);
  const unfitted = isUnfitted(now);
  const fitted = now?.unit === "index" ? "We capture today" : "We capture";
  const ours = unfitted ? "The unfitted model gives us" : fitted;
  const parts = REST.map(([key, label, meaning, good]) => {
    const value = now && [
      amount(now.breakdown[key], key),
      delta(now.breakdown[key] - now.baseline_breakdown[key], `${key}-change`, good),
    ];
    return html`<${Figure} part=${key} label=${label} meaning=${meaning} value=${value} />`;
  });
  return html`<div class="strip divided ${staleIf(outcome)}">
    <${Figure} part="market" label=${worded(now, "Market spend")} meaning="All demand in the area, and what we draw from outside it"
      value=${now && amount(now.scenario.market, "market")}>
      <p class="under hint">${market.value && spentOn(market.value)}</p>
    <//>
    <${Figure} part="revenue" label=${ours}
      meaning="${unfitted ? "Modelled" : "Our"} revenue a year after supply caps, in average weeks"
      value=${now && [amount(now.scenario.revenue, "revenue"), changeOf(now)]}>
      <p class="under hint">${now && html`<${Detail} outcome=${now} />`}</p>
    <//>
    <div>
      <div class="parts">${parts}</div>
      <div class="split" aria-hidden="true">${now && html`<${Split} outcome=${now} />`}</div>
    </div>
  </div>`;
}

/** A trade with no name goes by its category. @param {{trade: string, categories: string[]}} market */
const spentOn = ({ trade, categories }) =>
  categories.includes(trade) ? "a year" : `a year on ${trade}`;

/** A weak fit gives dollars only for today's chain. @param {Outcome} outcome @returns {Outcome} */
const trusted = (outcome) =>
  outcome.unit === "index"
    ? { ...outcome, scenario: outcome.baseline, breakdown: outcome.baseline_breakdown }
    : outcome;

/** @param {Outcome} outcome */
const changeOf = ({ unit, change, net_new_index }) =>
  unit === "index" ? indexDelta(net_new_index, "change") : delta(change.revenue, "change");

/**
 * @param {{part: string, label: string, meaning: string, value: Children, children?: Children}} props
 */
const Figure = ({ part, label, meaning, value, children }) =>
  html`<div class="part-${part}">
    <h2 class="hint inline" title=${meaning}>
      ${part !== "market" && html`<span class="swatch" />`}${label}
    </h2>
    <p class="value">${value ?? "–"}</p>
    ${children}
  </div>`;

/** @param {{outcome: Outcome}} props */
function Detail({ outcome }) {
  if (outcome.unit === "index") return "Changes are an index: average store = 100";
  return html`<${isUnfitted(outcome) ? Sold : ShareAndPeaks} outcome=${outcome} />`;
}

/** @param {{outcome: Outcome}} props */
const ShareAndPeaks = ({ outcome: { scenario, change } }) => html`
  <span data-figure="share" title="Of the demand in the area, without what we draw from outside it">${percent(scenario.share)}</span>
  ${" share · "}${amount(scenario.calendar_revenue, "calendar_revenue")}${" after peak weeks "}
  <span class="wide-only">${delta(change.calendar_revenue, "calendar_revenue-change")}</span>`;

/** @param {{outcome: Outcome}} props */
function Sold({ outcome }) {
  const sales = outcome.stores.flatMap(({ actual_sales }) => actual_sales ?? []);
  if (!sales.length) return "No store has a full year of sales";
  const sold = sales.reduce((sum, one) => sum + one);
  return html`<strong>
    Our ${counted(sales.length, "store")} really sold ${amount(sold, "actual_sales")}
  </strong>`;
}

/** A bar of where all demand goes. @param {{outcome: Outcome}} props */
const Split = ({ outcome: { breakdown, scenario } }) =>
  [/** @type {const} */ ("revenue"), ...REST.map(([key]) => key)]
    .filter((key) => breakdown[key] >= 1)
    .map((key) => {
      const style = { flexGrow: breakdown[key] / scenario.market };
      return html`<span key=${key} class="part-${key}" style=${style} />`;
    });
