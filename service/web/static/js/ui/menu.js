/** @import { Children } from "../preact.js" */
/** @import { IconName } from "./icons.js" */
import { html } from "../preact.js";
import { Button } from "./controls.js";

/**
 * A button of the top row, and the list that it opens. A click on a button in the list closes it.
 * @param {{id: string, label: string, icon: IconName, children: Children}} props
 */
export function Menu({ id, label, icon, children }) {
  /** @param {{target: Element, currentTarget: HTMLElement}} event */
  function onClickCapture({ target, currentTarget }) {
    if (target.closest("a, button:not([aria-disabled])")) currentTarget.hidePopover();
  }
  return html`
    <${Button} class="quiet" icon=${icon} title=${label} popovertarget=${id}>
      <span class="wide-only">${label}</span>
    <//>
    <div id=${id} class="menu sheet raised" popover="auto" role="group" aria-label=${label}
      onClickCapture=${onClickCapture}>${children}</div>`;
}
