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
              ${found.changes.map((one) => html`<${Change} key=${one.number} change=${one} all=${found.changes} />`)}
            </ol>`
          : html`<p class="empty">No change to this market is on record.</p>`
      }`;
  },
  printables: ({ data }) => [
    { title: "History", operation: "market_history", args: { market: data.name.value } },
  ],
};

/** @typedef {Result<"market_history">["changes"][number]} Entry */

/** @param {{change: Entry, all: Entry[]}} props */
function Change({ change: { number, time, summary, files, undone, undoes, overtaken }, all }) {
  const app = useApp();
  const { saving, undo } = app.data;
  const verb = undoes === null ? "Undo" : "Redo";
  const later = all
    .filter((one) => one.number > number && !one.undone && one.undoes === null)
    .filter((one) => one.files.some((file) => files.includes(file)))
    .map((one) => `“${one.summary}”`);
  const text =
    `This also takes back what was changed since${later.length ? `: ${later.join("; ")}` : ""}.` +
    " The history keeps what is replaced, so you can return to it.";
  const act = () => undo(number, overtaken);
  const onClick = () =>
    overtaken
      ? confirm(app, `${verb} an earlier change?`, "Take them all back", { text, act })
      : act();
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
