/** Two saved scenarios side by side. */

/** @import { Result } from "../api/types.js" */
import { useApp } from "../context.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { Select } from "../ui/controls.js";
import { amount, delta, Hints, indexDelta, Refusal, Table, Waiting } from "../ui/figures.js";
import { messagesOf, signedIndex } from "../ui/format.js";

/** @typedef {Result<"compare_scenarios">["a"]} Side */

export function Comparison() {
  const { pair, usable, compare } = useApp().scenarios;
  const { a, b } = pair.value;
  if (!usable.value.length) return null;
  const options = ["", ...usable.value].map((name) => [name, name || "The market as it stands"]);
  const choose = (/** @type {"a" | "b"} */ side) => (/** @type {string} */ name) =>
    compare({ [side]: name });
  return html`<section class="comparison" id="comparison" aria-label="Comparison">
    <div class="pair">
      <${Select} label="Compare" value=${a} options=${options} onChoose=${choose("a")} />
      <${Select} label="With" value=${b} options=${options} onChoose=${choose("b")} />
    </div>
    ${a === b ? html`<p class="empty">Choose two that differ.</p>` : html`<${Differences} />`}
  </section>`;
}

function Differences() {
  const { scenarios, market } = useApp();
  const { comparison } = scenarios;
  if (comparison.error) return html`<${Refusal}>${comparison.error.message}<//>`;
  if (!comparison.fresh) return html`<${Waiting}>Comparing…<//>`;
  const { unit, a, b, stores, assumptions, caveats } = comparison.fresh;
  const unfitted = isUnfitted(comparison.fresh);
  /** @param {string} title */
  const head = (title) => [
    unfitted ? `${title}, unfitted` : title,
    ...[a, b].map(({ name }) => html`<span title=${name}>${name ?? "As it stands"}</span>`),
    "Change",
  ];
  const totals = [
    ...(unit === "index" ? [indexRow(a, b)] : revenueRows(a, b)),
    moneyRow("Cost to open", a.cost, b.cost, "cost", 0),
    ...(a.exit_costs || b.exit_costs
      ? [moneyRow("Exit costs", a.exit_costs, b.exit_costs, "exits", 0)]
      : []),
    ...(a.capacity_cost || b.capacity_cost
      ? [moneyRow("Cost of capacity", a.capacity_cost, b.capacity_cost, "capacity", 0)]
      : []),
    moneyRow("Yearly costs added", a.yearly_cost, b.yearly_cost, "yearly", 0),
    ...profitRows(a, b, unfitted),
    ["Stores open", a.open_stores, b.open_stores, null],
    ...assumptions.map((one) => [market.value?.assumptions[one.name].label, one.a, one.b, null]),
  ];
  const remarks = [
    ...messagesOf(caveats, /^(weak_fit|unfitted_sales|different_terms)$/),
    caveats.some(({ code }) => code === "different_assumptions") &&
      "They assume different things, so not all of the change is the stores'.",
  ];
  /** @param {number | null} sold */
  const sales = (sold) => (sold === null ? "–" : unit === "index" ? "Open" : amount(sold));
  const differing = stores
    .filter((one) => Math.round(one.change) || one.a === null || one.b === null)
    .map((one) => [
      one.name,
      sales(one.a),
      sales(one.b),
      unit === "index" ? indexDelta(one.change_index) : delta(one.change),
    ]);
  return html`
    <${Table} head=${head("In all")} rows=${totals} />
    <${Hints} lines=${remarks} />
    ${
      differing.length > 0 &&
      html`<${Table} head=${head("Stores that differ")} rows=${differing} />`
    }`;
}

/** @param {string} label @param {number} a @param {number} b @param {string} name */
function moneyRow(label, a, b, name, good = 1) {
  return [label, amount(a, `${name}-a`), amount(b, `${name}-b`), delta(b - a, name, good)];
}

/** @param {Side} a @param {Side} b */
function revenueRows({ totals: a }, { totals: b }) {
  return [
    moneyRow("Revenue a year", a.revenue, b.revenue, "change"),
    moneyRow("After peak weeks", a.calendar_revenue, b.calendar_revenue, "peaks"),
  ];
}

/** @param {Side} a @param {Side} b */
function indexRow({ net_new_index: a }, { net_new_index: b }) {
  const change = indexDelta((b ?? 0) - (a ?? 0), "change");
  return ["Net new, average store = 100", signedIndex(a), signedIndex(b), change];
}

/** There are none without a margin. @param {Side} a @param {Side} b @param {boolean} unfitted */
function profitRows(a, b, unfitted) {
  if (a.profit === null || b.profit === null) return [];
  if (unfitted) return [moneyRow("Unfitted profit added", a.profit, b.profit, "profit")];
  /** @param {Side} side */
  const payback = ({ spent, payback_years: years }) =>
    !spent ? "–" : years === null ? "Never" : `${years.toFixed(1)} years`;
  return [
    moneyRow("Yearly profit added", a.profit, b.profit, "profit"),
    moneyRow("NPV", a.cash?.npv ?? 0, b.cash?.npv ?? 0, "npv"),
    ["Pays back in", payback(a), payback(b), null],
  ];
}
