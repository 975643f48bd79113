/** The card of the selected cell. */

/** @import { Result } from "../api/types.js" */
import { useApp, useMarket } from "../context.js";
import { Card } from "../map/card.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { Hints, staleIf, Table, Waiting } from "../ui/figures.js";
import { count, dollars, fixed, percent, titled } from "../ui/format.js";
import { nameOf, scoreOf } from "./wording.js";

/** @param {{cell: string}} props */
export function CellCard({ cell }) {
  const { screening, commit } = useApp();
  const { profile } = screening;
  const found = profile.args?.h3 === cell ? profile.value : null;
  const body = found
    ? html`<${CellFigures} found=${found} />
        <div class="card-foot wrapping"><${LikeButton} cell=${cell} /></div>`
    : !profile.error && html`<${Waiting}>Loading…<//>`;
  return html`<${Card} kind="cell"
    title=${found?.label ?? "Cell"} subtitle=${cell} onClose=${() => commit({ cell: null })}>${body}<//>`;
}

/** @param {{found: Result<"hex_profile">}} props */
function CellFigures({ found: { scores, ranks, numbers, tied, why, fields, percentiles } }) {
  const [{ profile, layer }, market] = [useApp().screening, useMarket()];
  const chosen = profile.args?.query.length;
  // The learned model goes by the shops, whichever cells are chosen.
  const methods = Object.keys(scores).filter((method) => !chosen || method !== "learned");
  const scored = methods.map((method) => [
    nameOf(market, method),
    scoreOf(method, scores[method]),
    scores[method] !== null && ranks[method] === null
      ? html`<abbr title="Left out of the list">out</abbr>`
      : `${tied.includes(method) ? "=" : ""}${fixed(numbers[method] ?? null, 0)}`,
  ]);
  const known = Object.entries(market.screening.fields).map(([name, label]) => [
    titled(label),
    fieldText(name, fields[name]),
    fixed(percentiles[name], 0),
  ]);
  const percentile = html`<abbr title="Percentile among the cells">Pctl</abbr>`;
  return html`<div class="scroll ${staleIf(profile)}" tabindex="0" role="group"
    aria-label="The cell's figures">
    <${Table} head=${["Method", "Score", "Rank"]} rows=${scored} />
    <${Hints} lines=${[why[layer.value]]} />
    <${Table} head=${["Field", "Value", percentile]} rows=${known} />
  </div>`;
}

/** @param {string} name @param {number | null} value */
function fieldText(name, value) {
  if (value === null) return "–";
  if (name.includes("share")) return percent(value);
  return name === "demand" || name === "med_hh_income" ? dollars(value) : count(value);
}

/** @param {{cell: string}} props */
function LikeButton({ cell }) {
  const { screening, view, commit } = useApp();
  if (!screening.followsClicks.value) {
    const find = () => commit({ screen: "open", like: [cell], cell: null });
    return html`<${Button} class="small" onClick=${find}>Find look-alikes<//>`;
  }
  return html`<${Button} class="small" onClick=${() => screening.toggleLike(cell)}>
    ${view.value.like.includes(cell) ? "Remove from the chosen" : "Add to the chosen"}
  <//>`;
}
