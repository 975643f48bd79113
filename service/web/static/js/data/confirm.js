/** @import { App } from "../app.js" */
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";

/**
 * Ask before a change that reaches further than its button says.
 * @param {App} app @param {string} title @param {string} verb the button that goes on
 * @param {{text: string, act: () => unknown}} what
 */
export function confirm({ dialog }, title, verb, { text, act }) {
  function close() {
    dialog.value = null;
  }
  function goOn() {
    close();
    act();
  }
  const body = html`<div class="stack">
    <p>${text}</p>
    <div class="wrapping">
      <${Button} class="primary" onClick=${goOn}>${verb}<//>
      <${Button} autofocus onClick=${close}>Cancel<//>
    </div>
  </div>`;
  dialog.value = { title, body };
}
