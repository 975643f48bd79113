/** @import { LongWork } from "../api/long-work.js" */
/** @import { Children } from "../preact.js" */
import { html } from "../preact.js";
import { Button } from "./controls.js";
import { Progress } from "./progress.js";

/**
 * `Progress`, or else the button that starts long work, which `start` labels.
 * @param {{of: LongWork, start: string, children: Children}} props
 */
export function LongProgress({ of: work, start, children }) {
  const notice = work.notice.value;
  if (!notice) return html`<${Progress} of=${work.feed}>${children}<//>`;
  return html`<div class="progress">
    <p class="hint" role="status">${notice}</p>
    <${Button} onClick=${work.start}>${start}<//>
  </div>`;
}
