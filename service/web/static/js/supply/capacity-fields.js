/** More weekly capacity at a center: the fields that a plan's option and a scenario's change share. */

/** @import { Market } from "../api/types.js" */
/** @import { View } from "../view/view.js" */
import { useMarket } from "../context.js";
import { categoryName, centerName } from "../market/names.js";
import { html, useSignal } from "../preact.js";
import { Button, Select } from "../ui/controls.js";
import { MoneyInput } from "../ui/fields.js";
import { joined, shortDollars } from "../ui/format.js";

/** @typedef {View["add_capacity"][number]} Capacity */

/** @param {Market} market @param {Capacity} one */
export const capacityName = (market, one) =>
  one.name || `${centerName(market, one.dc)}: ${categoryName(market, one.category)}`;

/** @param {Capacity} one */
export const capacityTerms = ({ weekly, cost }) =>
  joined([
    `${shortDollars(Number(weekly))} more a week`,
    cost && `costs ${shortDollars(Number(cost))}`,
  ]);

/** @param {{one: Capacity, edit: (changes: Partial<Capacity>) => void}} props */
export function CapacityFields({ one, edit }) {
  const market = useMarket();
  /** @param {"weekly" | "cost"} key */
  const bound = (key) => ({
    value: Number(one[key]) || null,
    onSet: (/** @type {number | null} */ to) => edit({ [key]: to ?? 0 }),
  });
  return html`
    <${Select} label="Center" value=${one.dc} onChoose=${(/** @type {string} */ dc) => edit({ dc })}
      options=${market.centers.map(({ id }) => [id, centerName(market, id)])} />
    <${Select} label="Category" value=${one.category}
      onChoose=${(/** @type {string} */ category) => edit({ category })}
      options=${market.categories.map((id) => [id, categoryName(market, id)])} />
    <${MoneyInput} label="More sales a week" placeholder="Such as 50k" ...${bound("weekly")} />
    <${MoneyInput} label="What it costs" placeholder="$0" ...${bound("cost")} />`;
}

/** @param {{action: string, onAdd: (one: Capacity & {weekly: number, cost: number}) => void}} props */
export function NewCapacity({ action, onAdd }) {
  const { centers, categories } = useMarket();
  const draft = useSignal({ dc: centers[0].id, category: categories[0], weekly: 0, cost: 0 });
  /** @param {object} changes */
  function edit(changes) {
    draft.value = { ...draft.value, ...changes };
  }
  function add() {
    onAdd(draft.value);
    edit({ weekly: 0, cost: 0 });
  }
  return html`<${CapacityFields} one=${draft.value} edit=${edit} />
    <${Button} class="across" icon="plus" off=${!draft.value.weekly} onClick=${add}>${action}<//>`;
}
