/** The scenario's closures, added capacity, competitors and cash terms, and what it earns. */

/** @import { View } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { Pin } from "../map/pin.js";
import { categoryName, centerName } from "../market/names.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { IconButton } from "../ui/controls.js";
import { amount, delta, Facts, staleIf } from "../ui/figures.js";
import { joined, shortDollars, titled } from "../ui/format.js";

/** @typedef {{name: string, kind: string, badge: string, without: Partial<View>}} Change */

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
      const others = exits.filter((one) => one !== exit);
      return {
        name: names.get(id) || id,
        kind: closing(exit),
        badge: "existing closed",
        without: { remove: remove.filter((one) => one !== id), exits: others },
      };
    }),
    ...add_capacity.map((one, at) => ({
      name: one.name || `${centerName(market, one.dc)}: ${categoryName(market, one.category)}`,
      kind: joined([
        `${shortDollars(Number(one.weekly))} more a week`,
        one.cost && `costs ${shortDollars(Number(one.cost))}`,
        inYear(one),
      ]),
      badge: "center",
      without: { add_capacity: add_capacity.toSpliced(at, 1) },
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
    })),
    ...Object.entries(terms ?? {}).map(([term, value]) => {
      const rest = Object.entries(terms ?? {}).filter(([other]) => other !== term);
      return {
        name: `${titled(term)} ${value}`,
        kind: "A term of the cash flows",
        badge: "",
        without: { terms: rest.length ? Object.fromEntries(rest) : null },
      };
    }),
  ];
}

/** @param {{change: Change}} props */
export function ChangeRow({ change: { name, kind, badge, without } }) {
  const { commit } = useApp();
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
        <${IconButton} icon="close" label="Remove ${name}" onClick=${remove} />
      </span>
    </div>
  </li>`;
}

/** What the whole scenario costs and earns, where the market has a margin. */
export function Returns() {
  const { outcome } = useApp();
  const now = outcome.value;
  if (!now?.cash || now.profit === null || isUnfitted(now)) return null;
  const rows = [
    ["Money spent", amount(now.spent, "spent")],
    ["Profit a year, once in place", delta(now.profit, "profit") || amount(0)],
    [`NPV over ${now.cash.terms.horizon_years} years`, amount(now.cash.npv, "npv")],
  ];
  return html`<div id="returns" class="aside ${staleIf(outcome)}"><${Facts} rows=${rows} /></div>`;
}

/** The competitors that open or close, over the listed ones. */
export function CompetitorMarkers() {
  return useApp().outcome.value?.competitors.map((shop) => {
    const [kind, does] = shop.status === "new" ? ["coming", "opens"] : ["gone", "closes"];
    return html`<${Pin} kind="competitor ${kind}" point=${shop} title="${shop.name}: ${does}" />`;
  });
}
