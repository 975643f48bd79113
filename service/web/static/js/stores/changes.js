/** The scenario's closures, added capacity, competitors and cash terms, and what it earns. */

/** @import { Children } from "../preact.js" */
/** @import { View } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { isUnfitted } from "../market/trust.js";
import { gainOf } from "../plan/result.js";
import { measureOf } from "../plan/wording.js";
import { html } from "../preact.js";
import { TermsFields, termsInWords, withTerms } from "../scenarios/terms.js";
import { capacityName, capacityTerms } from "../supply/capacity-fields.js";
import { focusSoon } from "../ui/browser.js";
import { Button, IconButton } from "../ui/controls.js";
import { Fold } from "../ui/fields.js";
import { amount, delta, Facts, staleIf } from "../ui/figures.js";
import { joined, shortDollars } from "../ui/format.js";
import { CapacityAdder, CapacityEditor, ClosureEditor, RivalEditor } from "./change-editors.js";

/**
 * @typedef {object} Change
 * @property {string} name
 * @property {string} kind
 * @property {string} badge
 * @property {Partial<View>} without the view's part once it is removed
 * @property {{title: string, body: Children}} [editor]
 */

const TERMS = { title: "Cash terms", body: html`<${TermsFields} />` };

/** @param {{year?: number | null} | undefined} change */
export const inYear = (change) => change?.year && `in year ${change.year}`;

/** @param {View["exits"][number] | undefined} exit */
export function closing(exit) {
  const cost = exit?.exit_cost && `exit costs ${shortDollars(Number(exit.exit_cost))}`;
  return joined([exit?.year ? `Closes ${inYear(exit)}` : "Closed", cost]);
}

/** @returns {Change[]} */
export function useOtherChanges() {
  const [{ view, outcome }, market] = [useApp(), useMarket()];
  const { remove, exits, add_capacity, add_competitors, remove_competitors, terms } = view.value;
  const opened = outcome.fresh?.competitors.filter(({ status }) => status === "new");
  const listed = (/** @type {string} */ id) => market.competitors.find((shop) => shop.id === id);
  const names = new Map(market.stores.map(({ id, name }) => [id, name]));
  return [
    // A plan's closures would be hard to find among all of our stores.
    ...remove.map((id) => {
      const exit = exits.find((one) => one.id === id);
      const [name, others] = [names.get(id) || id, exits.filter((one) => one !== exit)];
      return {
        name,
        kind: closing(exit),
        badge: "existing closed",
        without: { remove: remove.filter((one) => one !== id), exits: others },
        editor: { title: `Closing ${name}`, body: html`<${ClosureEditor} id=${id} />` },
      };
    }),
    ...add_capacity.map((one, at) => ({
      name: capacityName(market, one),
      kind: joined([capacityTerms(one), inYear(one)]),
      badge: "center",
      without: { add_capacity: add_capacity.toSpliced(at, 1) },
      editor: { title: "Added capacity", body: html`<${CapacityEditor} at=${at} />` },
    })),
    ...remove_competitors.map((text, at) => ({
      name: listed(text)?.name || text,
      kind: listed(text) ? "Competitor closes" : "Every competitor so called closes",
      badge: "competitor gone",
      without: {
        remove_competitors: remove_competitors.toSpliced(at, 1),
        // A competitor that moves cannot be in both places.
        add_competitors: add_competitors.filter(({ id }) => id !== text),
      },
    })),
    ...add_competitors.map((one, at) => ({
      name: one.name || opened?.[at]?.name || one.brand || "New competitor",
      kind: joined(["Competitor opens", one.size && `size ${one.size}`]),
      badge: "competitor coming",
      without: { add_competitors: add_competitors.toSpliced(at, 1) },
      editor: { title: "New competitor", body: html`<${RivalEditor} at=${at} />` },
    })),
    ...termsInWords(terms).map(({ term, words }) => ({
      name: words,
      kind: "A term of the cash flows",
      badge: "",
      without: withTerms(terms, { [term]: null }),
      editor: TERMS,
    })),
  ];
}

/** @param {{change: Change}} props */
export function ChangeRow({ change: { name, kind, badge, without, editor } }) {
  const { commit, dialog } = useApp();
  function edit() {
    if (editor) dialog.value = { ...editor };
  }
  function remove() {
    commit(without);
    focusSoon("#tab-stores");
  }
  return html`<li>
    <div class="row">
      ${badge && html`<span class="badge ${badge}" />`}
      <span class="naming">
        <span class="name" title=${name}>${name}</span><span class="hint" title=${kind}>${kind}</span>
      </span>
      <span class="row-action">
        ${editor && html`<${IconButton} icon="edit" label="Edit ${name}" onClick=${edit} />`}
        <${IconButton} icon="close" label="Remove ${name}" onClick=${remove} />
      </span>
    </div>
  </li>`;
}

/** The ways to change a scenario besides opening and closing our stores. */
export function MoreChanges() {
  const [{ rivals, dialog }, { centers, competitors }] = [useApp(), useMarket()];
  /** @param {NonNullable<Change["editor"]>} editor */
  const opener = (editor) => () => {
    dialog.value = { ...editor };
  };
  /** @param {"open" | "close"} to @param {string} label */
  const picker = (to, label) => html`<${Button} class="small"
    aria-pressed=${rivals.picking.value === to} onClick=${() => rivals.pick(to)}>${label}<//>`;
  const adder = { title: "Add capacity", body: html`<${CapacityAdder} />` };
  return html`<${Fold} id="more-changes" title="Other changes" says="Competitors, capacity, cash terms">
    <div class="editor">
      ${picker("open", "Add a competitor")}
      ${competitors.length > 0 && picker("close", "Close a competitor")}
      ${centers.length > 0 && html`<${Button} class="small" onClick=${opener(adder)}>Add capacity<//>`}
      <${Button} class="small" onClick=${opener(TERMS)}>Set the cash terms<//>
    </div>
  <//>`;
}

/** What a plan that was just adopted adds, and what the whole scenario costs and earns. */
export function Returns() {
  const { outcome, plan } = useApp();
  const [now, adopted] = [outcome.value, plan.adopted.value];
  const whole =
    now?.cash && now.profit !== null && !isUnfitted(now)
      ? [
          ["Money spent", amount(now.spent, "spent")],
          ["Profit a year, once in place", delta(now.profit, "profit") || amount(0)],
          [`NPV over ${now.cash.terms.horizon_years} years`, amount(now.cash.npv, "npv")],
        ]
      : [];
  if (!adopted && !whole.length) return null;
  return html`<div id="returns" class="aside ${staleIf(outcome)}">
    ${
      adopted &&
      html`<p class="adopted">
        <strong>The adopted plan: ${gainOf(adopted, "plan-gain") ?? "no gain"}</strong>
        ${" "}<span class="hint">${measureOf(adopted)}</span>
      </p>`
    }
    ${adopted && whole.length > 0 && html`<h2 class="hint">The whole scenario</h2>`}
    ${whole.length > 0 && html`<${Facts} rows=${whole} />`}
  </div>`;
}
