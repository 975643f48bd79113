/** Controls that several panels share. */

/** @import { Child, Handler, Prop } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
import { focusSoon, h } from "./dom.js";
import { dollars, money, signedIndex, signedMoney } from "./format.js";
import { icon } from "./icons.js";

/**
 * A button that is `off` keeps the focus, which a disabled one would drop.
 * @param {Child} label @param {Handler} onclick @param {Record<string, Prop>} [props]
 */
export function button(label, onclick, { off, ...props } = {}) {
  const action = off ? { "aria-disabled": true } : { onclick };
  return h("button.button", { type: "button", ...action, ...props }, label);
}

/**
 * @param {IconName} name @param {string} label @param {Handler} onclick
 * @param {Record<string, Prop>} [props]
 */
export function iconButton(name, label, onclick, props) {
  const own = { class: "quiet square", "aria-label": label, title: label };
  return button(icon(name), onclick, { ...own, ...props });
}

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/**
 * @param {string} value @param {[string, string][]} options values and labels
 * @param {(value: string) => void} choose @param {Record<string, Prop>} [props]
 */
export function select(value, options, choose, props) {
  return h(
    "select",
    { value, onchange: (event) => choose(event.target.value), ...props },
    options.map(([id, label]) => h("option", { value: id }, label)),
  );
}

/**
 * A number that is taken only when it is valid; otherwise the browser says why.
 * @param {number} value @param {(value: number) => void} take @param {Record<string, Prop>} props
 */
export function numberInput(value, take, props) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => target.reportValidity() && take(target.valueAsNumber);
  return h("input", { type: "number", step: "any", required: true, value, onchange, ...props });
}

/** Whether a slider's thumb has moved since it was last let go. */
let slid = false;

/**
 * @param {number} value @param {(value: number) => void} slide hears each step
 * @param {(value: number) => void} take hears where it ends @param {Record<string, Prop>} props
 */
export function slider(value, slide, take, props) {
  /** @param {{target: HTMLInputElement}} event */
  function end({ target }) {
    // A thumb that was only touched would round its value to a step.
    if (slid) take(target.valueAsNumber);
    slid = false;
  }
  return h("input", {
    type: "range",
    ...props,
    value,
    oninput(event) {
      slid = true;
      slide(event.target.valueAsNumber);
    },
    onchange: end,
    // A thumb let go where it began makes no change event.
    onpointerup: end,
  });
}

/** Rounded dollars, with the exact figure on hover. @param {number} value @param {string} [name] */
export function amount(value, name) {
  return h("span.amount", { title: dollars(value), "data-figure": name }, money(value));
}

/**
 * A change in dollars, or nothing if there is none.
 * @param {number} value @param {string} [name] @param {number} [good] 1 if more is better, or -1
 */
export function delta(value, name, good = 1) {
  if (Math.round(value) === 0) return null;
  const tone = good === 0 ? null : value * good > 0 ? "up" : "down";
  const props = { class: tone, title: dollars(value), "data-figure": name };
  return h("span.delta", props, signedMoney(value));
}

/** The same as an index of sales. @param {number | null} index @param {string} [name] */
export function points(index, name) {
  if (!index) return null;
  const props = { class: index > 0 ? "up" : "down", "data-figure": name };
  return h("span.delta", props, signedIndex(index));
}

/** @param {[Child, Child][]} rows terms and their values */
export function facts(rows) {
  const pairs = rows.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)));
  return h("dl.facts", {}, pairs);
}

/** Names on the left, and figures to their right. @param {Child[]} head @param {Child[][]} rows */
export function table(head, rows) {
  /** @param {string} tag @param {Child[]} cells */
  const row = (tag, cells) => h("tr", {}, ...cells.map((cell) => h(tag, {}, cell)));
  const body = rows.map((cells) => row("td", cells));
  return h("table.table", {}, h("thead", {}, row("th", head)), h("tbody", {}, body));
}

/**
 * A few choices side by side, of which one is pressed.
 * @param {string} name @param {string} value @param {[string, string][]} options values and labels
 * @param {(value: any) => void} choose
 */
export function segmented(name, value, options, choose) {
  const buttons = options.map(([id, label]) =>
    button(label, () => choose(id), { "aria-pressed": id === value }),
  );
  return h("div.segmented", { role: "group", "aria-label": name }, buttons);
}

/** @typedef {{id: string, label: () => Child, body: () => Child, tools?: () => Child}} Tab */

/**
 * @param {string} name of the list @param {Tab[]} list @param {string} openId
 * @param {(id: string) => void} open @param {Child} [tools] shown beside the tabs
 */
export function tabs(name, list, openId, open, tools) {
  const at = Math.max(
    list.findIndex(({ id }) => id === openId),
    0,
  );
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const { id } = list[(to + list.length) % list.length];
    open(id);
    focusSoon(`#tab-${id}`);
  }
  const { id, body } = list[at];
  const heads = list.map((tab) =>
    h(
      "button.tab",
      {
        id: `tab-${tab.id}`,
        type: "button",
        role: "tab",
        "aria-selected": tab.id === id,
        "aria-controls": tab.id === id ? `panel-${id}` : null,
        tabindex: tab.id === id ? 0 : -1,
        onclick: () => open(tab.id),
      },
      tab.label(),
    ),
  );
  const panel = { id: `panel-${id}`, role: "tabpanel", "aria-labelledby": `tab-${id}` };
  return [
    h(
      "div.panel-head",
      {},
      h("div.tabs", { role: "tablist", "aria-label": name, onkeydown }, heads),
      h("div.tools", {}, list[at].tools?.(), tools),
    ),
    h("div.panel-body", panel, body()),
  ];
}

/** Dims figures that answer an earlier state. @param {{error: unknown}} feed */
export const staleIf = (feed) => (feed.error ? "stale" : null);

/** @param {string} text */
export const waiting = (text) => h("p.waiting", {}, h("span.spinner"), text);

/** @param {Child} label @param {boolean} checked @param {(on: boolean) => void} take */
export function checkbox(label, checked, take) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => take(target.checked);
  return h("label.choice", {}, h("input", { type: "checkbox", checked, onchange }), label);
}
