/** What every new market is asked: its name, and its trade. */

/** @import { InputChange } from "../ui/controls.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Field, Select } from "../ui/controls.js";
import { titled } from "../ui/format.js";

/**
 * @param {{name: string, trade: string, onChange: (changes: {name?: string, trade?: string}) => void}} props
 */
export function NewMarketFields({ name, trade, onChange }) {
  const trades = useApp().markets.value?.trades ?? [];
  const options = trades.map((id) => [id, id === "blank" ? "Any trade" : titled(id)]);
  const onInput = (/** @type {InputChange} */ event) =>
    onChange({ name: event.currentTarget.value });
  return html`
    <${Field} label="Name of the market">
      <input type="text" required maxlength="80" autocomplete="off" value=${name}
        onInput=${onInput} />
    <//>
    <${Select} label="Start from the settings for" value=${trade} options=${options}
      onChoose=${(/** @type {string} */ to) => onChange({ trade: to })} />`;
}
