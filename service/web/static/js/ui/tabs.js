/** @import { Name } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Printable } from "../export/state.js" */
/** @import { Scene } from "../map/panel.js" */
/** @import { Children } from "../preact.js" */
import { html } from "../preact.js";
import { focusSoon } from "./browser.js";

/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {() => Children} Label
 * @property {() => Children} Body is drawn only once there is a market
 * @property {boolean} [unloaded] its body is drawn before then too, as for a market that does not build
 * @property {() => Children} [Tools] stand beside the tabs while it is open
 * @property {"wide" | "full"} [size] of the panel. A full one takes the map's place
 * @property {"zones" | "cells" | "either"} [map] the areas that it needs on the map; zones by default
 * @property {Name} [needs] an operation without which the server does not offer it
 * @property {(app: App) => (Printable | false | null)[]} [printables] its entries under Export
 * @property {(scene: Scene, app: App) => Scene} [scene] what it adds to the map while it is open
 */

/**
 * @param {object} props
 * @param {string} props.label
 * @param {Tab[]} props.tabs
 * @param {Tab} props.open
 * @param {(id: string) => void} props.onOpen
 * @param {boolean} props.ready whether there is a market
 */
export function Tabs({ label, tabs, open, onOpen, ready }) {
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const at = tabs.indexOf(open);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const { id } = tabs[(to + tabs.length) % tabs.length];
    onOpen(id);
    focusSoon(`#tab-${id}`);
  }
  const heads = tabs.map(
    ({ id, Label }) => html`<button
      key=${id} id="tab-${id}" class="tab" type="button" role="tab"
      aria-selected=${id === open.id} aria-controls=${id === open.id ? `panel-${id}` : null}
      tabindex=${id === open.id ? 0 : -1} onClick=${() => onOpen(id)}
    ><${Label} /></button>`,
  );
  return html`
    <div class="panel-head inline">
      <div class="tabs" role="tablist" aria-label=${label} onKeyDown=${onKeyDown}>${heads}</div>
      <div class="tools inline">${ready && open.Tools && html`<${open.Tools} />`}</div>
    </div>
    <div class="panel-body column" id="panel-${open.id}" role="tabpanel"
      aria-labelledby="tab-${open.id}">
      ${(ready || open.unloaded) && html`<${open.Body} />`}
    </div>`;
}
