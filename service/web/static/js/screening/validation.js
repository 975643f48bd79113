/** How far to trust the rankings: the strip across the top, and the tables. */

/** @import { Market, Result } from "../api/types.js" */
/** @import { Feed } from "../api/feed.js" */
/** @import { App } from "../app.js" */
/** @import { Children } from "../preact.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { staleIf, Table } from "../ui/figures.js";
import { count, fixed, messagesOf, percent, titled } from "../ui/format.js";
import { Missing } from "../ui/missing.js";
import { Progress } from "../ui/progress.js";
import { screeningReport } from "./areas.js";
import { nameOf } from "./wording.js";

/** @typedef {Result<"validate">["methods"][number]} Trial */

/** @type {Record<Trial["verdict"], string>} */
const VERDICTS = {
  baseline: "The baseline",
  better: "Better",
  no_better: "No better",
  worse: "Worse",
  too_few_shops: "Too few shops to tell",
};
const UNTESTED = "This market has no shops to test a ranking against.";
const OWN_CAVEATS = /^(too_few_shops|own_weights|blocks_skipped|existence_not_success)$/;

/** How far a method is ahead of ranking by population. @param {Trial} trial */
function lead({ method, difference, standard_error }) {
  if (method === "population" || difference === null) return "";
  return `${difference > 0 ? "+" : ""}${fixed(difference, 3)} ± ${fixed(standard_error, 3)}`;
}

/** @param {Trial} trial */
const verdictOf = ({ verdict }) =>
  html`<span class="verdict ${verdict}">${VERDICTS[verdict]}</span>`;

export function TrustStrip() {
  const [{ screening }, market] = [useApp(), useMarket()];
  const { cells, shops, target_label } = market.screening;
  const figures = [
    ["Cells", count(cells), "hexagons to screen"],
    [titled(target_label), count(shops), "to learn from and test against"],
    ["Against ranking by population alone", ...trust(market, screening)],
  ].map(
    ([label, value, under]) =>
      html`<div>
        <h2 class="hint inline">${label}</h2>
        <p class="value">${value}</p><p class="under hint">${under}</p>
      </div>`,
  );
  return html`<div class="strip divided ${staleIf(screening.validation)}">${figures}</div>`;
}

/**
 * The verdict on the layer, and the line under it.
 * @param {Market} market @param {App["screening"]} screening
 */
function trust(market, { chosenCells, validation, layer }) {
  const { shops, methods } = market.screening;
  if (!shops) return ["Untested", UNTESTED];
  if (chosenCells.value.length) {
    return ["Untested", "Validation tests look-alikes of the shops, and not of chosen cells."];
  }
  const trials = validation.value?.methods;
  if (validation.error) return ["Untested", "The validation did not finish."];
  if (!trials) return ["–", "Validating…"];
  const own = trials.find(({ method }) => method === layer.value);
  if (own) {
    const apart = lead(own) && `, a difference of ${lead(own)}`;
    return [
      verdictOf(own),
      `${nameOf(market, own.method)}: AUC ${fixed(own.auc, 3)} on hidden shops${apart}`,
    ];
  }
  const judged = trials.filter(({ method }) => methods.includes(method));
  const better = judged.filter(({ verdict }) => verdict === "better");
  return [`${better.length} of ${judged.length}`, "methods are better, beyond the standard error"];
}

/**
 * A table with its notes, once there is a result.
 * @param {{label: string, doing: string, feed: Feed<any, any>, head: string[], rows: Children[][], notes: string[]}} props
 */
function Results({ label, doing, feed, head, rows, notes }) {
  return html`
    <div class="list-head"><h2>${label}</h2></div>
    <${Progress} of=${feed}>${doing}<//>
    ${
      feed.value &&
      html`<div class="trials stack ${staleIf(feed)}" tabindex="0" role="group" aria-label=${label}>
        <${Table} head=${head} rows=${rows} />
        <div class="hint">${notes.map((note) => html`<p>${note}</p>`)}</div>
      </div>`
    }`;
}

/** @type {Tab} */
export const validationTab = {
  id: "validation",
  Label: () => "Validation",
  size: "wide",
  map: "cells",
  Body: () =>
    useMarket().screening.shops
      ? html`<div class="scroll"><${Validation} /><${Agreement} /></div>`
      : html`<${Missing} kind="competitors" action="Load competitors">${UNTESTED}<//>`,
  printables: (app) => [
    screeningReport(app),
    { title: "Validation", operation: "validate", args: app.screening.validation.freshArgs },
    { title: "Agreement", operation: "method_agreement", args: app.screening.agreement.freshArgs },
  ],
};

function Validation() {
  const [{ validation }, market] = [useApp().screening, useMarket()];
  const { methods = [], caveats = [] } = validation.value ?? {};
  const head = ["Method", "AUC", "Range", "P@k", "P@10", "Lead over population", "Verdict"];
  const rows = methods.map((trial) => [
    nameOf(market, trial.method),
    fixed(trial.auc, 3),
    trial.ranges.auc?.map((end) => fixed(end, 2)).join(" to "),
    fixed(trial.precision_at_k, 3),
    fixed(trial.precision_at_10, 2),
    lead(trial),
    verdictOf(trial),
  ]);
  const notes = [
    ...messagesOf(caveats, OWN_CAVEATS),
    "Each block's shops are hidden in turn. AUC is the chance that a cell with one outranks " +
      "a cell without; P@k is the share with one among the top k. ± is the standard error.",
  ];
  return html`<${Results} label="Each method on hidden shops" doing="Testing each method…" feed=${validation}
      ...${{ head, rows, notes }} />`;
}

function Agreement() {
  const [{ agreement }, market] = [useApp().screening, useMarket()];
  const { pairs = [], top_percent = 0, unanimous = 0 } = agreement.value ?? {};
  const head = ["Methods", `Overlap of the top ${top_percent}%`, "Rank correlation"];
  const rows = pairs.map(({ first, second, overlap, rank_correlation }) => [
    `${nameOf(market, first)} and ${nameOf(market, second).toLowerCase()}`,
    percent(overlap, 0),
    fixed(rank_correlation, 2),
  ]);
  const notes = [
    `Cells in every method's top ${top_percent}%: ${count(unanimous)}.`,
    "The methods draw on much the same figures, so agreement is weak evidence.",
  ];
  return html`<${Results} label="How far the methods agree" doing="Comparing the methods…" feed=${agreement}
      ...${{ head, rows, notes }} />`;
}
