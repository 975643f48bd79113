/** The card of the selected zone. */

/** @import { Market, Tract } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { card } from "../map/card.js";
import { tract } from "../state/data.js";
import { addStore } from "../state/edits.js";
import { commit, state } from "../state/store.js";
import { amount, button, facts, staleIf, table, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import {
  categoryName,
  count,
  dollars,
  percent,
  storeName,
  titled,
  zoneName,
} from "../ui/format.js";
import { icon } from "../ui/icons.js";

/** The caveats that concern one zone. The header has those of the whole market. */
const OF_A_ZONE = ["imputed_zone", "no_residents"];

/** @param {Market} here */
export function zoneCard(here) {
  const geoid = state.view.selected;
  if (!geoid) return null;
  const area = here.features.find(({ properties }) => properties.geoid === geoid);
  const named = area?.properties;
  const under = [named?.county, named?.place && geoid].filter(Boolean).join(" · ");
  const zone = tract.args?.geoid === geoid ? tract.value : null;
  return card(
    { kind: "zone", area, title: named ? zoneName(named) : geoid, under },
    () => commit({ selected: null }),
    zone ? body(here, zone) : !tract.error && waiting("Loading…"),
  );
}

/** @param {Market} here @param {Tract} zone */
function body(here, zone) {
  const primary = zone.primary_store;
  const others = zone.nearest_stores.filter(({ id }) => id !== primary?.id);
  const stores = [...(primary ? [primary] : []), ...others].map((store) => [
    h(
      "span.store",
      {},
      h("span.name", {}, storeName(here, tract.args.add ?? [], store.id)),
      store === primary && h("span.count", {}, "primary"),
    ),
    amount(store.captured),
    store.km.toFixed(1),
  ]);
  const categories = zone.categories.map(({ category, demand, share }) => [
    categoryName(here, category),
    amount(demand),
    percent(share, 0),
  ]);
  const adders = here.formats.map(({ name }) =>
    button([icon("plus"), titled(name)], () => addStore(name, zone.profile), {
      class: "small",
      "aria-label": `Add a ${titled(name)} store here`,
    }),
  );
  return [
    h(
      "div.scroll",
      { class: staleIf(tract), tabindex: 0, role: "group", "aria-label": "The zone's figures" },
      facts(profile(zone)),
      table(["Demand a year", amount(zone.demand, "demand"), "Ours"], categories),
      stores.length > 0 && table(["Our stores", "Takes", "km"], stores),
      zone.caveats.map(({ code, message }) => OF_A_ZONE.includes(code) && h("p.hint", {}, message)),
    ),
    h("div.card-foot", {}, adders),
  ];
}

/** What is known of the zone's people. @param {Tract} zone @returns {[Child, Child][]} */
function profile({ profile, change_since_2019: growth, caveats }) {
  const title = caveats.find(({ code }) => code === "apportioned_2019")?.message;
  const since = h("span", { title }, "Since 2019", growth?.apportioned && ", estimated");
  const signed = (/** @type {number} */ share) => `${share > 0 ? "+" : ""}${percent(share)}`;
  /** @type {[Child, number | null, (value: number) => string][]} */
  const rows = [
    ["People", profile.pop, count],
    [since, growth?.change_share ?? null, signed],
    ["Households", profile.households, count],
    ["Median income", profile.median_income, dollars],
    ["Children", profile.child_share, percent],
  ];
  return rows.flatMap(([term, value, text]) => (value === null ? [] : [[term, text(value)]]));
}
