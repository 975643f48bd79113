/** What a market lacks for profit or cash flows, and the way to where it is mended. */

/** @import { Core } from "../app.js" */
import { useApp } from "../context.js";
import { openImport } from "../importing/open.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";

/** @typedef {{needs: string, action: string, tab: string}} Lack */

/** @type {Lack} */
export const MARGIN = { needs: "a margin", action: "Set a margin", tab: "settings" };

/** Why cash flows cannot be trusted, if they cannot. @param {Core} core @returns {Lack | null} */
export function lackOf({ market, outcome }) {
  if (isUnfitted(outcome.value)) {
    return { needs: "the model fitted to our sales", action: "Fit the model", tab: "fit" };
  }
  if (outcome.value?.unit === "index") {
    return { needs: "a fit that beats the chain average", action: "See the fit", tab: "fit" };
  }
  return market.value?.margin ? null : MARGIN;
}

/** `subject` ends in its verb, as in "Profit needs". @param {{subject: string, lack: Lack | null}} props */
export function Needs({ subject, lack }) {
  const { show, questions } = useApp();
  if (!lack) return null;
  const offered = questions.value.some(({ tabs }) => tabs.some(({ id }) => id === lack.tab));
  return html`<p class="needs hint spread across">
    ${subject} ${lack.needs}.
    ${offered && html`<${Button} class="small" onClick=${() => show(lack.tab)}>${lack.action}<//>`}
  </p>`;
}

/** A button to load a kind of table, where the server allows it. @param {{kind: string, says: string}} props */
export function NeedsTable({ kind, says }) {
  const app = useApp();
  const load = html`<${Button} class="small" onClick=${() => openImport(app, { kind })}>
    Load ${kind}
  <//>`;
  return html`<p class="needs hint spread across">${says}${app.offers("import_table") && load}</p>`;
}
