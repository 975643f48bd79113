/** @import { Plan } from "../api/types.js" */
/** @import { Axis } from "../ui/chart.js" */
import { useApp } from "../context.js";
import { worded } from "../market/trust.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Chart, pathOf } from "../ui/chart.js";
import { Button } from "../ui/controls.js";
import { Facts } from "../ui/figures.js";
import { classes, count, shortDollars } from "../ui/format.js";
import { LongProgress } from "../ui/long-progress.js";

/** @type {Record<string, string>} */
const GAINS = { profit: "Profit a year", npv: "Net present value" };

/** Whether the key presses a button, in which case it does nothing else. @param {KeyboardEvent} event */
function pressed(event) {
  if (event.key !== "Enter" && event.key !== " ") return false;
  event.preventDefault();
  return true;
}

/** Gain against budget, which shows where more money stops helping. @param {{plan: Plan}} props */
export function BudgetCurve({ plan }) {
  const app = useApp();
  const { charting } = app.plan;
  const curve = charting.feed;
  if (!curve.fresh) {
    return html`<${LongProgress} of=${charting} start="Try other budgets">Trying other budgets…<//>`;
  }
  /** The chart is drawn anew, and its points with it. @param {number} budget */
  function choose(budget) {
    app.plan.find(budget);
    focusSoon("#budget");
  }
  const indexed = plan.unit === "index";
  const format = indexed ? count : shortDollars;
  const measure = indexed ? "Net new index" : worded(plan, GAINS[plan.objective] ?? "Gain a year");
  const heading = `${measure}, by budget`;
  const dots = curve.fresh.points.map((point) => {
    // The curve's search is the quick one, so the plan itself stands at its own budget.
    const chosen = point.budget === plan.budget;
    const { budget, gain, net_new_index } = chosen ? plan : point;
    const value = indexed ? (net_new_index ?? 0) : gain;
    return { budget, value, chosen, title: `${shortDollars(budget)} gains ${format(value)}` };
  });
  // The chart's scale starts at 0, and forced closures or required sites may lose money.
  if (dots.some(({ value }) => value < 0)) {
    const rows = dots.map(({ budget, value }) => [
      html`<${Button} class="small" onClick=${() => choose(budget)}>${shortDollars(budget)}<//>`,
      format(value),
    ]);
    return html`<div class="curve"><h2>${heading}</h2><${Facts} rows=${rows} /></div>`;
  }
  // A closure can gain with no budget at all, and a required site rules a small budget out.
  const { may_close, require } = app.plan.rules.value;
  const fromNothing = !may_close && !require;
  const last = Math.max(...dots.map(({ budget }) => budget));
  /** @param {Axis} x @param {Axis} y */
  const marks = (x, y) => [
    html`<path class="line"
      d=${pathOf([...(fromNothing ? [[x(0), y(0)]] : []), ...dots.map((dot) => [x(dot.budget), y(dot.value)])])} />`,
    dots.map(
      ({ budget, value, chosen, title }) => html`<circle
        class=${classes("dot", chosen && "chosen")} cx=${x(budget)} cy=${y(value)}
        r=${chosen ? 4.5 : 3}
        role="button" tabindex="0" aria-label=${title} aria-pressed=${chosen}
        onClick=${() => choose(budget)}
        onKeyDown=${(/** @type {KeyboardEvent} */ event) => pressed(event) && choose(budget)}
      ><title>${title}</title></circle>`,
    ),
  ];
  return html`<div class="curve">
    <h2>${heading}</h2>
    <${Chart} role="group" label="Other budgets to plan for" width=${296}
      height=${112}
      maxX=${last * 1.02} maxY=${Math.max(...dots.map(({ value }) => value))} formatY=${format}
      marks=${marks}
      ticks=${[0, 0.25, 0.5, 0.75, 1].map((part) => [last * part, shortDollars(last * part)])} />
  </div>`;
}
