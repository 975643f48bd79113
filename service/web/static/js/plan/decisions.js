/** A plan's openings, closures and added capacity as a list, by year where it has years. */

/** @import { Plan } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
/** @import { Closure, Decision, Expansion, Opening } from "./wording.js" */
import { useApp, useMarket } from "../context.js";
import { centerName, storeKind } from "../market/names.js";
import { isUnfitted, worded } from "../market/trust.js";
import { html } from "../preact.js";
import { focusSoon, scrollSoon } from "../ui/browser.js";
import { Button } from "../ui/controls.js";
import { amount, delta, Facts, indexDelta } from "../ui/figures.js";
import { classes, joined, percent, reachMissing, shortDollars } from "../ui/format.js";
import { hasOwnSites } from "../view/rules.js";
import { chanceFigure, decisionsOf, neverPaysBack, paybackOf } from "./wording.js";

/** @param {{plan: Plan}} props */
export function Decisions({ plan }) {
  const all = decisionsOf(plan, useMarket());
  /** @param {Decision[]} some */
  const list = (some) =>
    some.length > 0 &&
    html`<ol class="rows picks">
      ${some.map((one) => html`<${Row} key=${one.key} plan=${plan} one=${one} />`)}
    </ol>`;
  if (plan.years.length < 2) return list(all);
  return plan.years.map(
    ({ year, budget, spent }) => html`<div data-year=${year}>
      <div class="list-head"><h2>Year ${year}</h2>${shortDollars(spent)} of ${shortDollars(budget)}</div>
      ${list(all.filter(({ of }) => of.year === year))}
    </div>`,
  );
}

/** @param {Plan} plan @param {Decision} one */
export const badgeOf = (plan, one) =>
  classes(one.kind, one.kind === "pick" && neverPaysBack(plan, one.of) && "unpaid");

/** @param {{plan: Plan, one: Decision}} props */
function Row({ plan, one }) {
  const { map, plan: state } = useApp();
  const open = state.openKey.value === one.key;
  function toggle() {
    state.openKey.value = open ? null : one.key;
    scrollSoon("#plan .open");
    if (!open && one.point) map.camera.reveal(one.point);
  }
  const index = one.kind === "expansion" ? null : one.of.net_new_index;
  const adds =
    plan.unit === "index" ? indexDelta(index) : delta(one.of.marginal_gain, `${one.kind}-gain`);
  const Details = { pick: OfOpening, closure: OfClosure, expansion: OfExpansion }[one.kind];
  return html`<li class=${open ? "open" : null}>
    <button class="row" type="button" aria-expanded=${open} onClick=${toggle}>
      <span class="badge ${badgeOf(plan, one)}">${one.number}</span>
      <span class="naming">
        <span class="name" title=${one.name}>${one.name}</span>
        <span class="hint">${about(plan, one)}</span>
      </span>
      <span class="figures">${adds}</span>
    </button>
    ${open && html`<${Details} plan=${plan} one=${one} />`}
  </li>`;
}

/** @param {Plan} plan @param {Decision} one */
function about(plan, one) {
  if (one.kind === "pick") return aboutPick(plan, one);
  if (one.kind === "expansion") return `${one.does} · costs ${shortDollars(one.of.cost)}`;
  const { yearly_saving: saved } = one.of;
  return joined([one.does, saved && `saves ${shortDollars(saved)} a year in costs`]);
}

/** @param {Plan} plan @param {Opening} one */
function aboutPick(plan, { of: pick, does }) {
  const rest = [
    typeof pick.chance === "number" && `${chanceFigure(pick.chance)} chance`,
    reachMissing(pick),
  ].map((part) => part && ` · ${part}`);
  const payback = neverPaysBack(plan, pick)
    ? html`${" · "}<span class="loss">Never pays back</span>`
    : paybackOf(plan, pick) && ` · ${paybackOf(plan, pick)}`;
  return [joined([pick.required && "Required", does]), payback, ...rest];
}

/** @param {{rows: unknown[], children?: Children}} props */
const Inside = ({ rows, children }) =>
  html`<div class="editor">
    <div class="across"><${Facts} rows=${rows.filter(Boolean)} /></div>
    ${children && html`<div class="across wrapping">${children}</div>`}
  </div>`;

/** The row may be gone from the next plan, so the focus goes to the list of such rules. */
const focusMarked = () => focusSoon("#marked");

/** @param {{plan: Plan, one: Opening}} props */
function OfOpening({ plan, one: { of: pick } }) {
  const [{ plan: state, commit }, market] = [useApp(), useMarket()];
  const own = hasOwnSites(state.rules.value);
  const required = state.rules.value.require?.includes(pick.site);
  const rows = [
    ["Format", storeKind(market, pick)],
    pick.county && ["County", pick.county],
    ["Cost to open", amount(pick.cost)],
    pick.yearly_cost && ["Running cost and rent a year", amount(pick.yearly_cost)],
    pick.profit !== null && !isUnfitted(plan) && ["Profit a year", amount(pick.profit)],
  ];
  function exclude() {
    state.mark(own ? pick.site : pick.geoid, "exclude");
    focusMarked();
  }
  return html`<${Inside} rows=${rows}>
    <${Button} class="small" aria-pressed=${Boolean(required)}
      onClick=${() => state.mark(pick.site, required ? null : "require")}>Require this site<//>
    <${Button} class="small" onClick=${exclude}>Exclude it<//>
    <${Button} class="small" onClick=${() => commit({ selected: pick.geoid })}>Show its zone<//>
  <//>`;
}

/** @param {{plan: Plan, one: Closure}} props */
function OfClosure({ plan, one: { of: closure } }) {
  const { keepOpen } = useApp().plan;
  const share = (/** @type {number} */ part) => percent(part / (closure.captured || 1), 0);
  const rows = [
    plan.unit === "dollars" && [worded(plan, "Sales a year"), amount(closure.captured)],
    ["Kept by our other and new stores", share(closure.to_our_stores + closure.to_new_stores)],
    ["Lost to competitors", share(closure.to_competitors)],
    ["Lost elsewhere", share(closure.to_outside)],
    ["Running cost and rent saved a year", amount(closure.yearly_saving)],
    closure.exit_cost && ["Exit cost", amount(closure.exit_cost)],
  ];
  function keep() {
    keepOpen(closure.id, true);
    focusMarked();
  }
  return html`<${Inside} rows=${rows}>
    <${Button} class="small" onClick=${keep}>Keep this store open<//>
  <//>`;
}

/** @param {{one: Expansion}} props */
const OfExpansion = ({ one: { of: bought } }) =>
  html`<${Inside}
    rows=${[["Center", centerName(useMarket(), bought.dc)], ["Cost", amount(bought.cost)]]} />`;
