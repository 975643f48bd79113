/** @import { Children } from "../preact.js" */
import { useApp } from "../context.js";
import { openImport } from "../importing/open.js";
import { html } from "../preact.js";
import { Button } from "./controls.js";

/**
 * In place of a tab's answer: what it would tell, and a way to load the table that it needs.
 * @param {{kind: string, action: string, children: Children}} props
 */
export function Missing({ kind, action, children }) {
  const app = useApp();
  return html`<div class="missing stack">
    <p>${children}</p>
    ${
      app.offers("import_table") &&
      html`<${Button} class="primary" icon="upload" onClick=${() => openImport(app, { kind })}>
        ${action}
      <//>`
    }
  </div>`;
}
