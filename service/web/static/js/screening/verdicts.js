/** How far to trust the rankings: the strip across the top, and the tables along the bottom. */

/** @import { Market } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Trial } from "./types.js" */
import { market } from "../state/data.js";
import { state } from "../state/store.js";
import { staleIf, table, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, percent, titled } from "../ui/format.js";
import { agreement, followsClicks, NAMES, screenLayer, validation } from "./data.js";

/** @type {Record<string, string>} */
const VERDICTS = {
  baseline: "The baseline",
  better: "Better",
  no_better: "No better",
  worse: "Worse",
  too_few_shops: "Too few shops to tell",
};
const UNTESTED = "This market has no shops to test a ranking against.";
const OF_VALIDATION = ["too_few_shops", "own_weights", "blocks_skipped", "existence_not_success"];

/** @param {number | null | undefined} value @param {number} digits */
export function fixed(value, digits) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value?.toLocaleString("en-US", options).replace("-", "−") ?? "–";
}

/** @param {string} method */
const nameOf = (method) => NAMES[method] ?? titled(method);

/** @param {Trial} trial */
function lead({ method, difference, standard_error }) {
  if (method === "population" || difference === null) return "";
  return `${difference > 0 ? "+" : ""}${fixed(difference, 3)} ± ${fixed(standard_error, 3)}`;
}

/** @param {Trial} trial */
const verdictOf = ({ verdict }) => h("span.verdict", { class: verdict }, VERDICTS[verdict]);

export function trustStrip() {
  const here = market.value;
  if (!here) return null;
  const { cells, shops, target_label } = here.screening;
  /** @type {(label: string, value: Child, under: Child) => Child} */
  const figure = (label, value, under) =>
    h("div", {}, h("h2", {}, label), h("p.value", {}, value), h("p.under", {}, under));
  return h(
    "div.strip.trust",
    { key: "trust", class: staleIf(validation) },
    figure("Cells", count(cells), "hexagons to screen"),
    figure(titled(target_label), count(shops), "to learn from and test against"),
    figure("Against ranking by population alone", ...trust(here)),
  );
}

/** @param {Market} here @returns {[Child, Child]} */
function trust({ screening }) {
  if (!screening.shops) return ["Untested", UNTESTED];
  if (followsClicks() && state.view.like.length) {
    return ["Untested", "Validation tests look-alikes of the shops, and not of chosen cells."];
  }
  const trials = validation.value?.methods;
  if (!trials) return ["–", "Validating…"];
  const own = trials.find(({ method }) => method === screenLayer());
  if (own) {
    const apart = lead(own) && `, a difference of ${lead(own)}`;
    return [
      verdictOf(own),
      `${nameOf(own.method)}: AUC ${fixed(own.auc, 3)} on hidden shops${apart}`,
    ];
  }
  const judged = trials.filter(({ method }) => screening.methods.includes(method));
  const better = judged.filter(({ verdict }) => verdict === "better");
  return [`${better.length} of ${judged.length}`, "methods are better, beyond the standard error"];
}

/** @param {string} label @param {{value: unknown, error: unknown}} feed @param {() => Child} body */
function tested(label, feed, body) {
  if (!market.value?.screening.shops) return h("p.aside.hint", {}, UNTESTED);
  const props = { class: staleIf(feed), tabindex: 0, role: "group", "aria-label": label };
  return h("div.scroll.trials", props, feed.value ? body() : !feed.error && waiting("Working…"));
}

/** @type {Tab} */
export const validationTab = {
  id: "validation",
  label: () => "Validation",
  body: () =>
    tested("Each method on hidden shops", validation, () => {
      const { methods = [], caveats = [] } = validation.value ?? {};
      const rows = methods.map((trial) => [
        nameOf(trial.method),
        fixed(trial.auc, 3),
        trial.ranges.auc?.map((end) => fixed(end, 2)).join(" to "),
        fixed(trial.precision_at_k, 3),
        fixed(trial.precision_at_10, 2),
        lead(trial),
        verdictOf(trial),
      ]);
      const head = ["Method", "AUC", "Range", "P@k", "P@10", "Less population's", "Verdict"];
      return [
        table(head, rows),
        h(
          "div.hint",
          {},
          caveats.map(({ code, message }) => OF_VALIDATION.includes(code) && h("p", {}, message)),
          h(
            "p",
            {},
            "Each block's shops are hidden in turn. AUC is the chance that a cell with one outranks ",
            "a cell without; P@k is the share with one among the top k. ± is the standard error.",
          ),
        ),
      ];
    }),
};

/** @type {Tab} */
export const agreementTab = {
  id: "agreement",
  label: () => "Agreement",
  body: () =>
    tested("How far the methods agree", agreement, () => {
      const { pairs = [], top_percent = 0, unanimous = 0 } = agreement.value ?? {};
      const rows = pairs.map(({ first, second, overlap, rank_correlation }) => [
        `${nameOf(first)} and ${nameOf(second).toLowerCase()}`,
        percent(overlap, 0),
        fixed(rank_correlation, 2),
      ]);
      return [
        table(["Methods", `Overlap of the top ${top_percent}%`, "Rank correlation"], rows),
        h(
          "div.hint",
          {},
          h("p", {}, `Cells in every method's top ${top_percent}%: ${count(unanimous)}.`),
          h("p", {}, "The methods draw on much the same figures, so agreement is weak evidence."),
        ),
      ];
    }),
};
