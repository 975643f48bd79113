/** Editors of a scenario's closures, added capacity and new competitors. Each acts as it is typed in. */

/** @import { Capacity } from "../supply/capacity-fields.js" */
/** @import { InputChange } from "../ui/controls.js" */
/** @import { View } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { html, useMemo } from "../preact.js";
import { CapacityFields, NewCapacity } from "../supply/capacity-fields.js";
import { Input, Select } from "../ui/controls.js";
import { MoneyInput, OptionalNumber } from "../ui/fields.js";
import { given } from "../view/rules.js";
import { YEARS } from "../view/view.js";

const MOST_SUGGESTED = 50;

/** Year 1 is the default, and so is left unsaid. @param {{label: string, year?: number | null, onSet: (year: number | null) => void}} props */
export const YearChoice = ({ label, year, onSet }) =>
  html`<${Select} label=${label} value=${String(year ?? 1)}
    options=${YEARS.map((one) => [String(one), `Year ${one}`])}
    onChoose=${(/** @type {string} */ to) => onSet(to === "1" ? null : Number(to))} />`;

/** @param {{id: string}} props */
export function ClosureEditor({ id }) {
  const { view, commit } = useApp();
  const { exits } = view.value;
  const exit = exits.find((one) => one.id === id);
  /** @param {Partial<View["exits"][number]>} changes */
  function edit(changes) {
    const terms = given({ year: exit?.year, exit_cost: exit?.exit_cost, ...changes });
    commit({
      exits: [...exits.filter((one) => one !== exit), ...(terms ? [{ ...terms, id }] : [])],
    });
  }
  return html`<div class="editor">
    <${YearChoice} label="Closes in" year=${exit?.year}
      onSet=${(/** @type {number | null} */ year) => edit({ year })} />
    <${MoneyInput} label="Exit cost" placeholder="The store's own" value=${exit?.exit_cost}
      onSet=${(/** @type {number | null} */ exit_cost) => edit({ exit_cost })} />
    <p class="hint across">Only the cash flows and the forecast wait for the year.</p>
  </div>`;
}

/** @param {{at: number}} props */
export function CapacityEditor({ at }) {
  const { view, commit } = useApp();
  const { add_capacity: all } = view.value;
  if (!all[at]) return null;
  const edit = (/** @type {Partial<Capacity>} */ changes) =>
    commit({ add_capacity: all.with(at, { ...all[at], ...changes }) });
  return html`<div class="editor">
    <${CapacityFields} one=${all[at]} edit=${edit} />
    <${YearChoice} label="Ready in" year=${all[at].year}
      onSet=${(/** @type {number | null} */ year) => edit({ year })} />
  </div>`;
}

export function CapacityAdder() {
  const { view, commit, dialog } = useApp();
  /** @param {Capacity} one */
  function add(one) {
    commit({ add_capacity: [...view.value.add_capacity, one] });
    dialog.value = null;
  }
  return html`<div class="editor"><${NewCapacity} action="Add this capacity" onAdd=${add} /></div>`;
}

/** @param {{at: number}} props */
export function RivalEditor({ at }) {
  const [{ view, commit }, { competitors }] = [useApp(), useMarket()];
  const common = useMemo(() => {
    const shops = new Map();
    for (const { name } of competitors) shops.set(name, (shops.get(name) ?? 0) + 1);
    const chains = [...shops].filter(([name, number]) => name && number > 1);
    return chains.sort(([, one], [, other]) => other - one).slice(0, MOST_SUGGESTED);
  }, [competitors]);
  const { add_competitors: all } = view.value;
  if (!all[at]) return null;
  const edit = (/** @type {Partial<(typeof all)[number]>} */ changes) =>
    commit({ add_competitors: all.with(at, given({ ...all[at], ...changes }) ?? all[at]) });
  /** @param {InputChange} event */
  const rename = ({ currentTarget }) => edit({ name: currentTarget.value.trim() || null });
  return html`<div class="editor">
    <${Input} label="Name or brand" type="text" maxlength="200" list="brands"
      placeholder=${all[at].brand} value=${all[at].name ?? ""} onChange=${rename} />
    <datalist id="brands">${common.map(([name]) => html`<option value=${name} />`)}</datalist>
    <${OptionalNumber} label="Size, where 1 is a usual store" min="0.01" max="1000"
      placeholder="Its brand's" value=${all[at].size}
      onSet=${(/** @type {number | null} */ size) => edit({ size })} />
    <p class="hint across">
      If its name starts with a listed brand, it draws as that brand's shops do. Otherwise it draws
      as a usual competitor.
    </p>
  </div>`;
}
