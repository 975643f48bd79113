/** Who lives within 5, 10 and 15 minutes of the chosen store. */

import { useApp } from "../context.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { amount, Hints, Table, Waiting } from "../ui/figures.js";
import { count, messagesOf } from "../ui/format.js";

/** The caveats that concern these areas. The header has those of the whole market. */
const OWN_CAVEATS =
  /^(straight_line_minutes|empty_areas|areas_left_out|snapped_to_zone|far_from_road)$/;

/** @param {{store: string}} props the store's id */
export const DriveTimes = ({ store }) =>
  html`<div class="across areas" id="areas"><${Areas} store=${store} /></div>`;

/** @param {{store: string}} props */
function Areas({ store }) {
  const { stores, outcome } = useApp();
  const { areas } = stores;
  const found = areas.args?.store === store ? areas.value : null;
  if (areas.error) return html`<p class="hint">No drive times. ${areas.error.message}</p>`;
  if (!found) return html`<${Waiting}>Finding drive times…<//>`;
  const rows = found.areas.map(({ minutes, population, demand, captured }, at) => [
    html`<span class="key area-${at}">${minutes} min</span>`,
    population === null ? "–" : html`<span data-figure="people">${count(population)}</span>`,
    amount(demand, "demand"),
    captured === null || outcome.value?.unit === "index" ? "–" : amount(captured),
  ]);
  const travel = found.travel === "straight" ? [] : messagesOf(found.sources, /^travel$/);
  const takes = isUnfitted(found) ? "Unfitted" : "It takes";
  return html`
    <${Table} head=${["Drive time", "People", "Demand", takes]} rows=${rows} />
    <${Hints} lines=${[...travel, ...messagesOf(found.caveats, OWN_CAVEATS)]} />`;
}
