/** Plain messages when something went wrong, and the dialog that asks for the server's token. */

/** @import { ApiError } from "../api/client.js" */
/** @import { Children } from "../preact.js" */
/** @import { Notice } from "./state.js" */
import { hasToken, setToken } from "../api/client.js";
import { useApp } from "../context.js";
import { WorkbookProgress } from "../export/menu.js";
import { html, useLayoutEffect, useMemo } from "../preact.js";
import { Button, Field, IconButton } from "../ui/controls.js";
import { Icon } from "../ui/icons.js";

const KEPT = "Your scenario is kept in this page and in its link.";

export function Notices() {
  const { feeds, previewing, notice, dialog } = useApp();
  const errors = feeds.errors.value;
  function askForToken() {
    dialog.value = { title: "Access token", body: html`<${TokenForm} />` };
  }
  // Each refusal opens the dialog once, since the user may close it.
  const seen = useMemo(() => new WeakSet(), []);
  useLayoutEffect(() => {
    const refusals = errors.filter((error) => error.kind === "token" && !seen.has(error));
    for (const refusal of refusals) seen.add(refusal);
    if (refusals.length && !dialog.value) askForToken();
  }, [errors]);
  function dismiss() {
    notice.value = null;
  }
  // One cause fails many requests, and a drag passes over places where no store can be.
  const failures = [...new Map(errors.map((error) => [error.message, error])).values()]
    .filter(({ kind }) => kind !== "input" || !previewing.value)
    .map(
      (error) => html`<${Failure} key=${error.message} error=${error} onToken=${askForToken} />`,
    );
  const own =
    notice.value &&
    html`<${Alert} key=${notice.value.title} ...${notice.value}>
      <${IconButton} icon="close" label="Dismiss" onClick=${dismiss} />
    <//>`;
  return html`<div id="notices">${failures}${own}${!dialog.value && html`<${WorkbookProgress} />`}</div>`;
}

/** @param {{error: ApiError, onToken: () => void}} props */
function Failure({ error: { kind, message }, onToken }) {
  const { feeds, market, canUndo, undo, tab, show, offers } = useApp();
  const retry = html`<${Button} onClick=${feeds.retry}>Retry<//>`;
  if (kind === "token") {
    return html`<${Alert} title=${message}><${Button} onClick=${onToken}>Enter token<//><//>`;
  }
  if (kind !== "input") {
    const line = kind === "server" ? KEPT : `${KEPT} Trying again…`;
    return html`<${Alert} title=${message} lines=${[line]}>${retry}<//>`;
  }
  if (market.error && tab.value.unloaded) return null; // the tab says so itself
  const toHistory =
    offers("market_history") && html`<${Button} onClick=${() => show("history")}>History<//>`;
  const title = market.error ? "This market cannot be shown." : "This cannot be worked out.";
  return html`<${Alert} title=${title} lines=${[message]}>
    ${market.error && [retry, toHistory]}${canUndo.value && html`<${Button} onClick=${undo}>Undo<//>`}
  <//>`;
}

/**
 * A long list scrolls, so keys must be able to reach it.
 * @param {Notice & {children: Children}} props
 */
const Alert = ({ title, lines = [], children }) =>
  html`<div class="notice sheet raised inline" role="alert">
    <${Icon} name="warning" />
    <div tabindex=${lines.length > 3 ? 0 : null}>
      <strong>${title}</strong>${lines.map((line) => html`<p>${line}</p>`)}
    </div>
    ${children}
  </div>`;

/** The pattern allows only what a header can hold. */
function TokenForm() {
  const { dialog, feeds } = useApp();
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function onSubmit(event) {
    event.preventDefault();
    setToken(String(new FormData(event.currentTarget).get("token")).trim());
    dialog.value = null;
    feeds.retry();
  }
  const why = hasToken() ? "That token was refused." : "This server needs an access token.";
  return html`<form class="stack" onSubmit=${onSubmit}>
    <p>${why} Ask whoever runs it for the value of CANDY_TOKEN.</p>
    <${Field} label="Token">
      <input name="token" type="password" required autofocus pattern="[ -~]+"
        title="Letters, digits and punctuation" />
    <//>
    <button class="button primary" type="submit">Continue</button>
  </form>`;
}
