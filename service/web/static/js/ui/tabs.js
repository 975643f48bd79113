/** @import { Children } from "../preact.js" */
import { html } from "../preact.js";
import { focusSoon } from "./browser.js";

/**
 * A tab's parts are components, and its tools stand beside the tabs while it is open.
 * @typedef {{id: string, Label: () => Children, Body: () => Children, Tools?: () => Children}} Tab
 */

/**
 * @param {object} props
 * @param {string} props.label
 * @param {Tab[]} props.tabs
 * @param {string} [props.openId] by default the first
 * @param {(id: string) => void} [props.onOpen]
 * @param {boolean} props.ready whether there is a market, without which no body is drawn
 * @param {Children} props.children tools for every tab
 */
export function Tabs({ label, tabs, openId, onOpen, ready, children }) {
  const open = tabs.find(({ id }) => id === openId) ?? tabs[0];
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const at = tabs.indexOf(open);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const { id } = tabs[(to + tabs.length) % tabs.length];
    onOpen?.(id);
    focusSoon(`#tab-${id}`);
  }
  const heads = tabs.map(
    ({ id, Label }) => html`<button
      key=${id} id="tab-${id}" class="tab" type="button" role="tab"
      aria-selected=${id === open.id} aria-controls=${id === open.id ? `panel-${id}` : null}
      tabindex=${id === open.id ? 0 : -1} onClick=${() => onOpen?.(id)}
    ><${Label} /></button>`,
  );
  return html`
    <div class="panel-head inline">
      <div class="tabs" role="tablist" aria-label=${label} onKeyDown=${onKeyDown}>${heads}</div>
      <div class="tools inline">${open.Tools && html`<${open.Tools} />`}${children}</div>
    </div>
    <div class="panel-body column" id="panel-${open.id}" role="tabpanel"
      aria-labelledby="tab-${open.id}">
      ${ready && html`<${open.Body} />`}
    </div>`;
}
