/** What every tab of the Data question shows above its own content. */

/** @import { Name, Note } from "../api/types.js" */
/** @import { Reading } from "./state.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { Hints, Refusal, Waiting } from "../ui/figures.js";
import { Progress } from "../ui/progress.js";

/** The change that is being saved, why it was not, or that it was. */
export function Status() {
  const { saving, done, undo, restore, name } = useApp().data;
  if (saving.busy || saving.error) {
    const isUnsure = saving.error && saving.error.kind !== "input";
    return html`<div class="data-status">
      <${Progress} of=${saving}>Checking and saving…<//>
      ${isUnsure && html`<p class="hint">What you typed is kept here. History shows what was saved.</p>`}
    </div>`;
  }
  const {
    text,
    lines = [],
    change,
    deleted,
  } = (done.value?.market === name.value && done.value) || {};
  return html`<div class="data-status" role="status">
    ${
      text &&
      html`<div class="spread">
        <p>${text}</p>
        ${change && html`<${Button} class="small" onClick=${() => undo(change)}>Undo this<//>`}
        ${deleted && html`<${Button} class="small" onClick=${() => restore(deleted, saving)}>Bring it back<//>`}
      </div>
      <${Hints} lines=${lines} />`
    }
  </div>`;
}

/** @param {{of: {caveats: Note[]}}} props */
export function Broken({ of: { caveats } }) {
  const { show, shows } = useApp();
  const cause = caveats.find(({ code }) => code === "does_not_build");
  return (
    cause &&
    html`<div class="data-status broken">
      <${Refusal}>${cause.message}<//>
      ${
        !shows("history") &&
        html`<${Button} class="small" onClick=${() => show("history")}>See its history<//>`
      }
    </div>`
  );
}

/** In place of an answer that has not come. @param {{of: Reading<Name>}} props */
export const Pending = ({ of: { feed } }) =>
  feed.error
    ? html`<div class="aside"><${Refusal}>${feed.error.message}<//></div>`
    : html`<${Waiting}>Reading…<//>`;
