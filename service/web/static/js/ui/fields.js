/** Boxes for figures that may be left blank, and a group of them that folds away. */

/** @import { Children } from "../preact.js" */
/** @import { InputChange } from "./controls.js" */
import { html, useSignal } from "../preact.js";
import { Input, NumberInput } from "./controls.js";
import { dollars, parseMoney, shortDollars } from "./format.js";

/** @typedef {{label?: string, value?: number | null, onSet: (value: number | null) => void}} Props */

/** As `parseMoney` reads it. */
const MONEY = String.raw`\s*\$?\s*(\d{1,3}(,\d{3})+(\.\d*)?|\d*\.?\d+)\s*[kmbKMB]?\s*`;

/** Short, if that is exact. @param {number} amount */
export const typedMoney = (amount) =>
  parseMoney(shortDollars(amount)) === amount ? shortDollars(amount) : dollars(amount);

/** A share in percent, without the noise of binary fractions. @param {number} share */
export const inPercent = (share) => Number((100 * share).toPrecision(10));

/** @param {number} percent */
export const asShare = (percent) => Number((percent / 100).toPrecision(12));

/** @param {Props} props */
export const OptionalNumber = ({ value, onSet, ...rest }) =>
  html`<${NumberInput} value=${value ?? ""} required=${false} min="0" ...${rest}
    onCommit=${(/** @type {number} */ to) => onSet(Number.isNaN(to) ? null : to)} />`;

/** @param {Props} props */
export const CountInput = (props) => html`<${OptionalNumber} step="1" ...${props} />`;

/** A share, typed in percent. @param {Props & {usual?: number | null}} props */
export const PercentInput = ({ value = null, usual = null, onSet, ...rest }) =>
  html`<${OptionalNumber} value=${value === null ? null : inPercent(value)} max="100"
    placeholder=${usual === null ? null : inPercent(usual)} ...${rest}
    onSet=${(/** @type {number | null} */ to) => onSet(to === null ? null : asShare(to))} />`;

/** @param {Props} props */
export function MoneyInput({ value = null, onSet, ...rest }) {
  /** @param {InputChange} event */
  const onChange = ({ currentTarget: box }) => box.reportValidity() && onSet(parseMoney(box.value));
  return html`<${Input} type="text" autocomplete="off" maxlength="24" pattern=${MONEY}
    title="Dollars, such as 1.5M or 750k" value=${value === null ? "" : typedMoney(value)}
    onChange=${onChange} ...${rest} />`;
}

/**
 * `says` sums up what is set inside. The inside is drawn only while it is open.
 * @param {{title: string, says?: Children, children: Children}} props
 */
export function Fold({ title, says, children, ...rest }) {
  const open = useSignal(false);
  /** @param {{currentTarget: HTMLDetailsElement}} event */
  function onToggle({ currentTarget }) {
    open.value = currentTarget.open;
  }
  return html`<details class="fold" onToggle=${onToggle} ...${rest}>
    <summary class="inline"><span>${title}</span><span class="name says">${says || null}</span></summary>
    ${open.value && children}
  </details>`;
}
