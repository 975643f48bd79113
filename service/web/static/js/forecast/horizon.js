/** The boxes that say which weeks the forecast and the orders cover. */

/** @import { InputChange } from "../ui/controls.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Input, NumberInput } from "../ui/controls.js";

/** @param {{from?: string | null, week?: number}} props the first day and week of the answer */
export function HorizonFields({ from, week }) {
  const { forecast, view } = useApp();
  const { settings, set } = forecast;
  const { weeks, start_week, start_date, opening_date } = settings.value;
  const setWeek = (/** @type {number} */ to) => set({ start_week: to, start_date: undefined });
  return html`
    <${DateInput} label="From" value=${start_date ?? from}
      onCommit=${(/** @type {string | undefined} */ to) => set({ start_date: to, start_week: undefined })} />
    ${
      week !== undefined &&
      html`<${NumberInput} label="From week" min="1" max="52" step="1" value=${start_week ?? week}
        onCommit=${setWeek} />`
    }
    <${NumberInput} label="Weeks" min="1" max="104" step="1" value=${weeks}
      onCommit=${(/** @type {number} */ to) => set({ weeks: to })} />
    ${
      view.value.add.length > 0 &&
      html`<${DateInput} label="New stores open" value=${opening_date}
        onCommit=${(/** @type {string | undefined} */ to) => set({ opening_date: to })} />`
    }`;
}

/**
 * A browser reports each digit of a year as it is typed, so an early year is not yet taken.
 * @param {{label: string, value?: string | null, onCommit: (date?: string) => void}} props
 */
function DateInput({ label, value, onCommit }) {
  /** @param {InputChange} event */
  const onChange = ({ currentTarget: box }) =>
    box.checkValidity() && onCommit(box.value || undefined);
  return html`<${Input} label=${label} type="date" min="1990-01-01" max="2100-12-31"
    value=${value ?? ""} onChange=${onChange} />`;
}
