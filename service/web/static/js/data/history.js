/** The History tab: every change to the market, each with its way back. */

/** @import { Result } from "../api/types.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { classes, joined } from "../ui/format.js";
import { confirm } from "./confirm.js";
import { when } from "./markets.js";
import { useReading } from "./state.js";
import { Broken, Pending, Status } from "./status.js";

/** @type {Tab} */
export const historyTab = {
  id: "history",
  map: "either",
  needs: "market_history",
  unloaded: true,
  Label: () => "History",
  Body() {
    const { history } = useApp().data;
    const found = useReading(history);
    if (!found) return html`<${Pending} of=${history} />`;
    return html`
      <${Broken} of=${found} />
      <${Status} />
      ${
        found.changes.length
          ? html`<ol class="scroll rows data-list" tabindex="0" aria-label="Changes">
              ${found.changes.map((one) => html`<${Change} key=${one.number} change=${one} />`)}
            </ol>`
          : html`<p class="empty">No change to this market is on record.</p>`
      }`;
  },
  printables: ({ data }) => [
    { title: "History", operation: "market_history", args: { market: data.name.value } },
  ],
};

/** @param {{change: Result<"market_history">["changes"][number]}} props */
function Change({ change: { number, time, summary, undone, undoes, overtaken } }) {
  const app = useApp();
  const { saving, undo } = app.data;
  const verb = undoes === null ? "Undo" : "Redo";
  const text =
    "What this changed has been changed again since, and that would be taken back too." +
    " The history keeps what is replaced, so you can return to it.";
  const act = () => undo(number, overtaken);
  const onClick = () =>
    overtaken ? confirm(app, `${verb} an earlier change?`, "Take back both", { text, act }) : act();
  return html`<li class=${classes("spread", undone && "closed")}>
    <div>
      <span class="name">${summary}</span>
      <span class="hint">${joined([`Change ${number}`, when(time), undone && "undone"])}</span>
    </div>
    ${
      !undone &&
      app.offers("undo_change") &&
      html`<${Button} class="small" off=${saving.busy} onClick=${onClick}
        aria-label="${verb} change ${undoes ?? number}">${verb}<//>`
    }
  </li>`;
}
