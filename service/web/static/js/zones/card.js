/** The card of the selected zone. */

/** @import { Result } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
import { inArea } from "/static/maps/layers.js";
import { useApp, useMarket } from "../context.js";
import { Card } from "../map/card.js";
import { categoryName, zoneName } from "../market/names.js";
import { isUnfitted } from "../market/trust.js";
import { ZoneMarks } from "../plan/rules/marked.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { amount, Facts, Hints, staleIf, Table, Waiting } from "../ui/figures.js";
import {
  count,
  dollars,
  joined,
  messagesOf,
  percent,
  signedPercent,
  titled,
} from "../ui/format.js";

/** @typedef {Result<"get_tract">} Tract */

/** The caveats that concern one zone. The header has those of the whole market. */
const OWN_CAVEATS = /^(imputed_zone|no_residents|land_estimated)$/;

/** @param {{geoid: string}} props */
export function ZoneCard({ geoid }) {
  const { zones, commit } = useApp();
  const area = useMarket().features.find(({ properties }) => properties.geoid === geoid);
  const named = area?.properties;
  const zone = zones.tract.args?.geoid === geoid ? zones.tract.value : null;
  return html`<${Card} kind="zone" title=${named ? zoneName(named) : geoid}
    subtitle=${joined([named?.county, named?.place && geoid, area && !inArea(area) && "in the buffer"])}
    onClose=${() => commit({ selected: null })}>
    ${
      zone
        ? html`<${ZoneFigures} zone=${zone} />`
        : !zones.tract.error && html`<${Waiting}>Loading…<//>`
    }
  <//>`;
}

/** @param {{zone: Tract}} props */
function ZoneFigures({ zone }) {
  const [{ zones, stores, outcome }, market] = [useApp(), useMarket()];
  const indexed = outcome.value?.unit === "index";
  const primary = zone.primary_store;
  const others = zone.nearest_stores.filter(({ id }) => id !== primary?.id);
  const nearby = [...(primary ? [primary] : []), ...others].map((store) => [
    html`<span class="store">
      <span class="name">${store.name || store.id}</span>
      ${store === primary && html`<span class="count">primary</span>`}
    </span>`,
    indexed ? percent(store.captured / (zone.demand || 1), 0) : amount(store.captured),
    store.km.toFixed(1),
  ]);
  const categories = zone.categories.map(({ category, demand, share }) => [
    categoryName(market, category),
    amount(demand),
    percent(share, 0),
  ]);
  const takes = isUnfitted(zone) ? "Unfitted" : "Takes";
  const demand = isUnfitted(zone) ? "Unfitted demand" : "Demand a year";
  const adders = market.formats.map(
    ({
      name,
    }) => html`<${Button} class="small" icon="plus" aria-label="Add a ${titled(name)} store here"
      onClick=${() => stores.add(name, zone.profile)}>${titled(name)}<//>`,
  );
  return html`
    <div class="scroll ${staleIf(zones.tract)}" tabindex="0" role="group"
      aria-label="The zone's figures">
      <${Facts} rows=${demographics(zone)} />
      <${Table} head=${[demand, amount(zone.demand, "demand"), "Ours"]}
        rows=${categories} />
      ${nearby.length > 0 && html`<${Table} head=${["Our stores", takes, "km"]} rows=${nearby} />`}
      <${Hints} lines=${messagesOf(zone.caveats, OWN_CAVEATS)} />
    </div>
    <div class="card-foot wrapping">${adders}</div><${ZoneMarks} geoid=${zones.tract.args?.geoid} />`;
}

/** What is known of the zone's people. @param {Tract} zone */
function demographics({ profile, change_since_2019: growth, caveats }) {
  const [title] = messagesOf(caveats, /^apportioned_2019$/);
  const since = html`<span title=${title}>Since 2019${growth?.apportioned && ", estimated"}</span>`;
  /** @type {[Children, number | null, (value: number) => string][]} */
  const rows = [
    ["People", profile.pop, count],
    [since, growth?.change_share ?? null, signedPercent],
    ["Households", profile.households, count],
    ["Median income", profile.median_income, dollars],
    ["Children", profile.child_share, percent],
  ];
  return rows.flatMap(([term, value, format]) => (value === null ? [] : [[term, format(value)]]));
}
