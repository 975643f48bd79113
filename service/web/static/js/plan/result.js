/** The plan on screen: what it is worth, its proof, its decisions and whom they touch. */

/** @import { Plan } from "../api/types.js" */
import { useApp } from "../context.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { inPercent } from "../ui/fields.js";
import { amount, delta, Facts, Hints, indexDelta, Table } from "../ui/figures.js";
import {
  classes,
  counted,
  dollars,
  joined,
  messagesOf,
  percent,
  shortDollars,
  signedPercent,
} from "../ui/format.js";
import { LongProgress } from "../ui/long-progress.js";
import { BudgetCurve } from "./curve.js";
import { Decisions } from "./decisions.js";
import { actsOf, measureOf, WITH_THE_OTHERS } from "./wording.js";

/** Caveats that change how the plan should be read. The others are about the market. */
const OWN_CAVEATS =
  /^(budget_|weak_fit|unfitted_|cannot_rank|wide_gap|closures_|candidates_|in_territory|no_yearly_cost|rent_missing)/;
/** An owner whose sales change by less than this share is not listed. */
const SLIGHT = 0.0005;

/** @param {Plan} plan */
const canRank = ({ caveats }) => !caveats.some(({ code }) => code === "cannot_rank");

export function PlanResult() {
  const app = useApp();
  const { shown, quick, proven, proving } = app.plan;
  const plan = shown.value;
  if (!plan) return null;
  const current = quick.fresh && !app.previewing.value;
  const settled = current && !proven.busy && canRank(plan);
  const several = plan.picks.length + plan.closures.length + plan.expansions.length > 1;
  const hurdle = plan.picks.length > 0 && plan.hurdle_rate;
  const lines = [
    joined(
      [
        several && WITH_THE_OTHERS,
        typeof hurdle === "number" &&
          `A pick's chance is that of an IRR of at least ${inPercent(hurdle)}%.`,
      ],
      " ",
    ),
    isValued(plan) &&
      plan.cash &&
      `The NPV counts ${counted(plan.cash.terms.horizon_years, "year")} at ${inPercent(plan.cash.terms.discount_rate)}%. A pick's payback is its cost over a mature year's profit.`,
    settled && `${plan.proof} That holds within the model.`,
    ...messagesOf(plan.caveats, OWN_CAVEATS),
  ];
  return html`<div id="plan" class=${classes(!current && "stale")}>
    <div class="headline">
      <div role="status">
        <p class="spread">
          <span class="gain">${gainOf(plan, "gain") ?? "No gain"}</span><${Range} plan=${plan} />
        </p>
        <p class="hint">
          ${`${measureOf(plan)} · ${actsOf(plan)}, ${shortDollars(plan.spent)} of ${shortDollars(plan.budget)}`}
        </p>
      </div>
      <${Worth} plan=${plan} />
      ${settled && html`<${Proof} plan=${plan} />`}
      <${LongProgress} of=${proving} start="Improve and prove it">Improving and proving…<//>
    </div>
    <${Decisions} plan=${plan} />
    <div class="aside stack"><${Owners} plan=${plan} /><${Hints} lines=${lines} /></div>
    ${canRank(plan) && html`<${BudgetCurve} plan=${plan} />`}
  </div>`;
}

/** @param {Plan} plan @param {string} name */
export const gainOf = (plan, name) =>
  plan.unit === "index" ? indexDelta(plan.net_new_index, name) : delta(plan.gain, name);

/** Unfitted sales against real costs would give cash flows with no basis. @param {Plan} plan */
const isValued = (plan) =>
  plan.unit === "dollars" && !isUnfitted(plan) && Boolean(plan.spent || plan.closures.length);

/** @param {{plan: Plan}} props */
const Range = ({ plan: { gain_range: range } }) =>
  range &&
  range.high - range.low >= 1 &&
  html`<span class="hint">
    ${"80% range: "}${amount(range.low, "low")}${" to "}${amount(range.high, "high")}
  </span>`;

/** The figures that the headline is not. @param {{plan: Plan}} props */
function Worth({ plan }) {
  const { cash, objective, profit, spent } = plan;
  if (!isValued(plan) || !cash || profit === null) return null;
  const sales = plan.after.calendar_revenue - plan.before.calendar_revenue;
  const irr = cash.irr === null ? "None" : percent(cash.irr);
  const back = cash.payback_years?.toFixed(1) ?? `Over ${cash.terms.horizon_years}`;
  const tiles = [
    !objective.includes("revenue") && ["Sales a year", delta(sales, "sales") ?? amount(0)],
    objective !== "profit" && ["Profit a year", delta(profit, "profit") ?? amount(0)],
    objective !== "npv" && ["NPV", amount(cash.npv, "npv")],
    spent && ["IRR", html`<span data-figure="irr">${irr}</span>`],
    spent && ["Cash back in", html`<span data-figure="payback">${back} years</span>`],
  ];
  return html`<div class="worth"><${Facts} rows=${tiles.filter(Boolean)} /></div>`;
}

/** @param {{plan: Plan}} props */
function Proof({ plan: { gap, bound, proof, unit } }) {
  // Both are rounded up, so that the page never claims more than was proved.
  const near = gap
    ? `Proven within ${percent(Math.ceil(gap * 1e4) / 1e4, 2)} of the best`
    : "A better plan is not ruled out";
  const limit = gap === 0 ? "more" : `over ${dollars(Math.ceil(bound))}`;
  return html`<p class="proof" title=${proof}>
    <strong data-figure="gap">${gap === 0 ? "Proven the best" : near}</strong>
    ${(gap === 0 || unit === "dollars") && html`${" "}<span>${gap === 0 ? "No plan within these rules" : "None"} gains ${limit}.</span>`}
  </p>`;
}

/** @param {{plan: Plan}} props */
function Owners({ plan }) {
  if (!plan.owners.length) return null;
  const rows = plan.owners
    .filter(({ share, encroaching }) => Math.abs(share ?? 0) >= SLIGHT || encroaching.length)
    .map(({ owner, change, change_index, share, encroaching }) => [
      html`<span title=${owner}>${owner}</span>`,
      plan.unit === "index" ? indexDelta(change_index) : delta(change, "owner-change"),
      share === null ? "–" : signedPercent(share),
      encroaching.length,
    ]);
  if (!rows.length) return html`<p class="hint">No owner of a territory is noticeably touched.</p>`;
  const sales = isUnfitted(plan) ? "Unfitted" : "Sales";
  return html`<div id="owners">
    <${Table} head=${["Owner", sales, "Share", "New inside"]} rows=${rows} />
  </div>`;
}
