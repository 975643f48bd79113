/** Work that is under way, with how far it is and Cancel; or else why it gave nothing. */

/** @import { Action } from "../api/action.js" */
/** @import { Feed } from "../api/feed.js" */
/** @import { Children } from "../preact.js" */
import { html } from "../preact.js";
import { Button } from "./controls.js";
import { Refusal } from "./figures.js";

/**
 * A feed's other failures have a notice, and are tried again. `children` say what the work is.
 * @param {{of: Feed<any, any> | Action, children: Children}} props
 */
export function Progress({ of: work, children }) {
  const { busy, progress, error } = work;
  if (busy) {
    const stage = progress && progress.stage !== "Working" && progress.message;
    return html`<div class="progress">
      <p class="spread">
        <span role="status">${children}</span>
        <${Button} class="small" onClick=${() => work.cancel()}>Cancel<//>
      </p>
      <progress aria-label="Progress" ...${progress?.done ? { value: progress.done } : {}}
        key=${!progress?.done} />
      <p class="hint">${[stage, progress?.notice].filter(Boolean).join(". ")}</p>
    </div>`;
  }
  if (!error) return null;
  if (!("refresh" in work)) return html`<${Refusal}>${error.message}<//>`;
  if (error.kind === "input")
    return html`<div class="aside"><${Refusal}>${error.message}<//></div>`;
  return (
    error.kind === "cancelled" &&
    html`<p class="progress spread">
      ${error.message}<${Button} class="small" onClick=${() => work.refresh()}>Start again<//>
    </p>`
  );
}
