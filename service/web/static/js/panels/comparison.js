/** Two saved scenarios side by side. */

/** @import { Side } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { compare, compared, pair, usable } from "../state/saved.js";
import { amount, delta, field, select, table, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { titled } from "../ui/format.js";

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
  const { a, b, change, stores, assumptions, caveats } = compared.fresh;
  const names = [a, b].map(({ name }) => h("span", { title: name }, name ?? "As it stands"));
  /** @param {string} label @param {(side: Side) => number} of @param {Child} difference */
  const line = (label, of, difference) => [label, amount(of(a)), amount(of(b)), difference];
  /** @param {number | null} sold */
  const sales = (sold) => (sold === null ? "–" : amount(sold));
  const differing = stores.filter(
    (one) => Math.round(one.change) || one.a === null || one.b === null,
  );
  const mixed = caveats.find(({ code }) => code === "different_assumptions");
  return [
    table(
      ["In all", ...names, "Change"],
      [
        line("Revenue a year", (side) => side.totals.revenue, delta(change.revenue, "change")),
        line(
          "After peak weeks",
          (side) => side.totals.calendar_revenue,
          delta(change.calendar_revenue),
        ),
        line("Cost to open", (side) => side.cost, delta(b.cost - a.cost, "cost", 0)),
        ["Stores open", a.open_stores, b.open_stores, null],
        ...assumptions.map((one) => [titled(one.name), one.a, one.b, null]),
      ],
    ),
    mixed &&
      h("p.hint", {}, "They assume different things, so not all of the change is the stores'."),
    differing.length > 0 &&
      table(
        ["Stores that differ", ...names, "Change"],
        differing.map((one) => [one.name, sales(one.a), sales(one.b), delta(one.change)]),
      ),
  ];
}
