/** Two saved scenarios side by side. */

/** @import { Side } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { compare, compared, pair, usable } from "../state/saved.js";
import { amount, delta, field, points, select, table, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { signedIndex, titled } from "../ui/format.js";

export function comparison() {
  const [{ a, b }, names] = [pair(), usable()];
  if (!names.length) return null;
  /** @type {[string, string][]} */
  const options = ["", ...names].map((name) => [name, name || "The market as it stands"]);
  return h(
    "section.comparison",
    { id: "comparison", "aria-label": "Comparison" },
    h(
      "div.pair",
      {},
      field(
        "Compare",
        select(a, options, (a) => compare({ a })),
      ),
      field(
        "With",
        select(b, options, (b) => compare({ b })),
      ),
    ),
    a !== b ? result() : h("p.empty", {}, "Choose two that differ."),
  );
}

function result() {
  if (compared.error) return h("p.refusal", { role: "alert" }, compared.error.message);
  if (!compared.fresh) return waiting("Comparing…");
  const { unit, a, b, stores, assumptions, caveats } = compared.fresh;
  const names = [a, b].map(({ name }) => h("span", { title: name }, name ?? "As it stands"));
  const differing = stores.filter(
    (one) => Math.round(one.change) || one.a === null || one.b === null,
  );
  const has = (/** @type {string} */ wanted) => caveats.find(({ code }) => code === wanted);
  /** @param {number | null} sold */
  const sales = (sold) => (sold === null ? "–" : unit === "index" ? "Open" : amount(sold));
  return [
    table(
      ["In all", ...names, "Change"],
      [
        ...(unit === "index" ? [indexRow(a, b)] : revenueRows(a, b)),
        moneyRow("Cost to open", a.cost, b.cost, "cost", 0),
        moneyRow("Yearly costs added", a.yearly_cost, b.yearly_cost, "yearly", 0),
        ...profitRows(a, b),
        ["Stores open", a.open_stores, b.open_stores, null],
        ...assumptions.map((one) => [titled(one.name), one.a, one.b, null]),
      ],
    ),
    has("weak_fit") && h("p.hint", {}, has("weak_fit")?.message),
    has("different_assumptions") &&
      h("p.hint", {}, "They assume different things, so not all of the change is the stores'."),
    differing.length > 0 &&
      table(
        ["Stores that differ", ...names, "Change"],
        differing.map((one) => [
          one.name,
          sales(one.a),
          sales(one.b),
          unit === "index" ? points(one.change_index) : delta(one.change),
        ]),
      ),
  ];
}

/** @param {string} label @param {number} a @param {number} b @param {string} name @returns {Child[]} */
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

/** @param {Side} a @param {Side} b @returns {Child[]} */
function indexRow({ net_new_index: a }, { net_new_index: b }) {
  const change = points((b ?? 0) - (a ?? 0), "change");
  return ["Net new, average store = 100", signedIndex(a), signedIndex(b), change];
}

/** There are none without a margin. @param {Side} a @param {Side} b @returns {Child[][]} */
function profitRows(a, b) {
  if (a.profit === null || b.profit === null) return [];
  /** @param {Side} side */
  const payback = ({ cost, payback_years: years }) =>
    !cost ? "–" : years === null ? "Never" : `${years.toFixed(1)} years`;
  return [
    moneyRow("Yearly profit added", a.profit, b.profit, "profit"),
    ["Pays back in", payback(a), payback(b), null],
  ];
}
