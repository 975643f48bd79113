/** Gain against budget, which shows where more money stops helping. */

/** @import { CurvePoint, Plan } from "../api/types.js" */
import { curve } from "../state/data.js";
import { commit } from "../state/store.js";
import { chart, pathOf } from "../ui/chart.js";
import { waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, money, roundMoney } from "../ui/format.js";

/** @typedef {{budget: number, gain: number, said: string}} Dot */

/** @param {Plan} plan @param {CurvePoint} point @returns {Dot} */
function dotOf({ unit }, { budget, gain, net_new_index }) {
  const value = unit === "index" ? (net_new_index ?? 0) : gain;
  const said = `${roundMoney(budget)} gains ${unit === "index" ? count(value) : money(value)}`;
  return { budget, gain: value, said };
}

/** @param {Plan} plan */
export function budgetCurve(plan) {
  if (!plan.budget || curve.error) return null;
  const found = curve.fresh?.points;
  if (!found) return h("div.curve", {}, waiting("Trying other budgets…"));
  // The curve's search is the quick one, so the plan itself stands at its own budget.
  const points = found.map((point) => dotOf(plan, point.budget === plan.budget ? plan : point));
  const indexed = plan.unit === "index";
  const last = Math.max(...points.map(({ budget }) => budget));
  const line = [{ budget: 0, gain: 0 }, ...points];
  return h(
    "div.curve",
    {},
    h("h2", {}, indexed ? "Net new index, by budget" : "Gain a year, by budget"),
    chart({
      label: `Budget curve: ${points.map(({ said }) => said).join(", ")}`,
      width: 296,
      height: 112,
      span: [0, last * 1.02],
      most: Math.max(...points.map(({ gain }) => gain)),
      written: indexed ? count : roundMoney,
      ticks: [0, 0.25, 0.5, 0.75, 1].map((part) => [last * part, roundMoney(last * part)]),
      marks: (x, y) => [
        h("path.line", { d: pathOf(line.map(({ budget, gain }) => [x(budget), y(gain)])) }),
        points.map((point) =>
          dot(point, point.budget === plan.budget, x(point.budget), y(point.gain)),
        ),
      ],
    }),
  );
}

/** @param {Dot} point @param {boolean} chosen @param {number} cx @param {number} cy */
function dot(point, chosen, cx, cy) {
  const onclick = () => commit({ budget: point.budget });
  const look = chosen ? { class: "chosen", r: 4.5 } : { r: 3 };
  return h("circle.dot", { cx, cy, onclick, ...look }, h("title", {}, point.said));
}
