/** Controls that several panels share. Props that are not named go to the element. */

/** @import { Children } from "../preact.js" */
/** @import { IconName } from "./icons.js" */
import { html, signal, useMemo, useRef } from "../preact.js";
import { classes } from "./format.js";
import { Icon } from "./icons.js";

/** @typedef {{currentTarget: HTMLInputElement}} InputChange */
/** @typedef {string[][]} Options each one's value and label */

/**
 * A button that is `off` keeps the focus, which a disabled one would drop.
 * @param {{icon?: IconName, off?: boolean, class?: string, onClick: () => void, children?: Children}} props
 */
export function Button({ icon, off, class: look, onClick, children, ...rest }) {
  const action = off ? { "aria-disabled": true } : { onClick };
  return html`<button type="button" class=${classes("button", look)} ...${action} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;
}

/** @param {{icon: IconName, label: string, off?: boolean, onClick: () => void}} props */
export const IconButton = ({ label, ...rest }) =>
  html`<${Button} class="quiet square" aria-label=${label} title=${label} ...${rest} />`;

/** @param {{label: string, children: Children}} props */
export const Field = ({ label, children }) =>
  html`<label class="field"><span>${label}</span>${children}</label>`;

/**
 * With a `label`, it is a field.
 *
 * @param {{label?: string, value: string, options: Options, onChoose: (value: string) => void}} props
 */
export function Select({ label, options, onChoose, ...rest }) {
  const onChange = (/** @type {InputChange} */ event) => onChoose(event.currentTarget.value);
  const select = html`<select onChange=${onChange} ...${rest}>
    ${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
  </select>`;
  return label ? html`<${Field} label=${label}>${select}<//>` : select;
}

/**
 * A box whose text is taken on Enter or on leaving it. Preact would put `value` back whenever the
 * page is drawn, so what is being typed is kept here until `value` changes or the focus leaves.
 * @param {{label?: string, value: string | number, onChange: (event: InputChange) => void}} props
 */
export function Input({ label, value, ...rest }) {
  const typed = useMemo(() => signal(/** @type {string | null} */ (null)), [value]);
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    typed.value = currentTarget.value;
  }
  /**
   * Turning to another window also blurs the box, which stays the active element.
   * @param {InputChange} event
   */
  function onBlur({ currentTarget }) {
    if (currentTarget !== document.activeElement) typed.value = null;
  }
  const text = typed.value ?? String(value);
  const input = html`<input value=${text} onInput=${onInput} onBlur=${onBlur} ...${rest} />`;
  return label ? html`<${Field} label=${label}>${input}<//>` : input;
}

/**
 * A number that is taken only when it is valid; otherwise the browser says why.
 * @param {{label?: string, value: number | "", onCommit: (value: number) => void}} props
 */
export function NumberInput({ onCommit, ...rest }) {
  /** @param {InputChange} event */
  const onChange = ({ currentTarget: box }) => box.reportValidity() && onCommit(box.valueAsNumber);
  return html`<${Input} type="number" step="any" required onChange=${onChange} ...${rest} />`;
}

/**
 * @param {{value: number, onSlide: (value: number) => void, onCommit: (value: number) => void}} props
 */
export function Slider({ onSlide, onCommit, ...rest }) {
  const moved = useRef(false);
  /** @param {InputChange} event */
  function slide({ currentTarget }) {
    moved.current = true;
    onSlide(currentTarget.valueAsNumber);
  }
  /** @param {InputChange} event */
  function end({ currentTarget }) {
    // A thumb that was only touched would round its value to a step.
    if (moved.current) onCommit(currentTarget.valueAsNumber);
    moved.current = false;
  }
  // A thumb let go where it began makes no change event, hence onPointerUp.
  return html`<input type="range" onInput=${slide} onChange=${end} onPointerUp=${end}
    ...${rest} />`;
}

/** @param {{checked: boolean, onToggle: (on: boolean) => void, children: Children}} props */
export function Checkbox({ checked, onToggle, children, ...rest }) {
  const onChange = (/** @type {InputChange} */ event) => onToggle(event.currentTarget.checked);
  return html`<label class="choice inline">
    <input type="checkbox" checked=${checked} onChange=${onChange} ...${rest} />${children}
  </label>`;
}

/**
 * One of the map's layers.
 * @param {{checked: boolean, onChoose: () => void, children: Children}} props
 */
export const LayerRadio = ({ checked, onChoose, children, ...rest }) =>
  html`<label class="choice inline" ...${rest}>
    <input type="radio" name="layer" checked=${checked} onChange=${onChoose} />${children}
  </label>`;

/**
 * A few choices side by side, of which one is pressed.
 * @param {{label: string, value: string, options: Options, onChoose: (value: string) => void}} props
 */
export const Segmented = ({ label, value, options, onChoose }) =>
  html`<div class="segmented" role="group" aria-label=${label}>
    ${options.map(
      ([id, text]) =>
        html`<${Button} aria-pressed=${id === value} onClick=${() => onChoose(id)}>${text}<//>`,
    )}
  </div>`;
