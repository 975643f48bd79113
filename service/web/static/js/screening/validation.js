/** How far to trust the rankings: the strip across the top, and the tables. */

/** @import { Market, Result } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Children } from "../preact.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { staleIf, Table, Waiting } from "../ui/figures.js";
import { count, fixed, messagesOf, percent, titled } from "../ui/format.js";
import { LAYER_NAMES } from "./state.js";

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

/** @param {string} method */
const nameOf = (method) => LAYER_NAMES[method] ?? titled(method);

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
function trust({ screening: { shops, methods } }, { chosenCells, validation, layer }) {
  if (!shops) return ["Untested", UNTESTED];
  if (chosenCells.value.length) {
    return ["Untested", "Validation tests look-alikes of the shops, and not of chosen cells."];
  }
  const trials = validation.value?.methods;
  if (!trials) return ["–", "Validating…"];
  const own = trials.find(({ method }) => method === layer.value);
  if (own) {
    const apart = lead(own) && `, a difference of ${lead(own)}`;
    return [
      verdictOf(own),
      `${nameOf(own.method)}: AUC ${fixed(own.auc, 3)} on hidden shops${apart}`,
    ];
  }
  const judged = trials.filter(({ method }) => methods.includes(method));
  const better = judged.filter(({ verdict }) => verdict === "better");
  return [`${better.length} of ${judged.length}`, "methods are better, beyond the standard error"];
}

/**
 * A table with its notes, once there is a result.
 *
 * @param {{label: string, feed: {value: unknown, error: unknown, stale: boolean}, head: string[], rows: Children[][], notes: string[]}} props
 */
function Results({ label, feed, head, rows, notes }) {
  if (!useMarket().screening.shops) return html`<p class="aside hint">${UNTESTED}</p>`;
  const body = feed.value
    ? html`<${Table} head=${head} rows=${rows} /><div class="hint">${notes.map((note) => html`<p>${note}</p>`)}</div>`
    : !feed.error && html`<${Waiting}>Working…<//>`;
  return html`<div class="trials stack ${staleIf(feed)}" tabindex="0" role="group"
    aria-label=${label}>
    ${body}
  </div>`;
}

/** @type {Tab} */
export const validationTab = {
  id: "validation",
  Label: () => "Validation",
  size: "wide",
  map: "cells",
  Body: () => html`<div class="scroll"><${Validation} /><${Agreement} /></div>`,
};

function Validation() {
  const { validation } = useApp().screening;
  const { methods = [], caveats = [] } = validation.value ?? {};
  const head = ["Method", "AUC", "Range", "P@k", "P@10", "Less population's", "Verdict"];
  const rows = methods.map((trial) => [
    nameOf(trial.method),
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
  return html`<${Results} label="Each method on hidden shops" feed=${validation}
      ...${{ head, rows, notes }} />`;
}

function Agreement() {
  const { agreement } = useApp().screening;
  const { pairs = [], top_percent = 0, unanimous = 0 } = agreement.value ?? {};
  const head = ["Methods", `Overlap of the top ${top_percent}%`, "Rank correlation"];
  const rows = pairs.map(({ first, second, overlap, rank_correlation }) => [
    `${nameOf(first)} and ${nameOf(second).toLowerCase()}`,
    percent(overlap, 0),
    fixed(rank_correlation, 2),
  ]);
  const notes = [
    `Cells in every method's top ${top_percent}%: ${count(unanimous)}.`,
    "The methods draw on much the same figures, so agreement is weak evidence.",
  ];
  return html`<${Results} label="How far the methods agree" feed=${agreement}
      ...${{ head, rows, notes }} />`;
}
