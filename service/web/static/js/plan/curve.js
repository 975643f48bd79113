/** @import { Plan } from "../api/types.js" */
/** @import { Axis } from "../ui/chart.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Chart, pathOf } from "../ui/chart.js";
import { Waiting } from "../ui/figures.js";
import { classes, count, shortDollars } from "../ui/format.js";

/** Gain against budget, which shows where more money stops helping. @param {{plan: Plan}} props */
export function BudgetCurve({ plan }) {
  const app = useApp();
  const { curve } = app.plan;
  if (!plan.budget || curve.error) return null;
  if (!curve.fresh) {
    const notice = curve.progress?.notice;
    return html`<div class="curve"><${Waiting} notice=${notice}>Trying other budgets…<//></div>`;
  }
  const indexed = plan.unit === "index";
  const format = indexed ? count : shortDollars;
  const dots = curve.fresh.points.map((point) => {
    // The curve's search is the quick one, so the plan itself stands at its own budget.
    const chosen = point.budget === plan.budget;
    const { budget, gain, net_new_index } = chosen ? plan : point;
    const value = indexed ? (net_new_index ?? 0) : gain;
    return { budget, value, chosen, title: `${shortDollars(budget)} gains ${format(value)}` };
  });
  const last = Math.max(...dots.map(({ budget }) => budget));
  /** @param {Axis} x @param {Axis} y */
  const marks = (x, y) => [
    html`<path class="line"
      d=${pathOf([[x(0), y(0)], ...dots.map((dot) => [x(dot.budget), y(dot.value)])])} />`,
    dots.map(
      ({ budget, value, chosen, title }) => html`<circle
        class=${classes("dot", chosen && "chosen")} cx=${x(budget)} cy=${y(value)}
        r=${chosen ? 4.5 : 3}
        onClick=${() => app.commit({ budget })}
      ><title>${title}</title></circle>`,
    ),
  ];
  return html`<div class="curve">
    <h2>${indexed ? "Net new index, by budget" : "Gain a year, by budget"}</h2>
    <${Chart} label="Budget curve: ${dots.map(({ title }) => title).join(", ")}" width=${296}
      height=${112}
      maxX=${last * 1.02} maxY=${Math.max(...dots.map(({ value }) => value))} formatY=${format}
      marks=${marks}
      ticks=${[0, 0.25, 0.5, 0.75, 1].map((part) => [last * part, shortDollars(last * part)])} />
  </div>`;
}
