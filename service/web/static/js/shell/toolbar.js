/** The top row: the scenario in a few words, and what can be done with the whole of it. */

/** @import { Note } from "../api/types.js" */
/** @import { IconName } from "../ui/icons.js" */
import { changedAssumptions } from "../assumptions/tab.js";
import { useApp, useMarket } from "../context.js";
import { exportMap } from "../export/map.js";
import { html, useSignal } from "../preact.js";
import { showScenarios } from "../scenarios/dialog.js";
import { ViewChoice } from "../screening/layers.js";
import { Button, IconButton } from "../ui/controls.js";
import { classes, counted, joined } from "../ui/format.js";
import { linkOf } from "../view/link.js";
import { argsOf, BASELINE, same, workOf } from "../view/view.js";

export function Toolbar() {
  const { market, isScreening } = useApp();
  return html`<div id="toolbar" class="panel-head inline">
    <h1 class="inline"><img src="/static/icon.svg" alt="" width="20" height="20" />Candy Engine</h1>
    <div class="scenario inline">
      ${market.value?.can_plan && html`<${ViewChoice} />`}
      ${market.value && !isScreening.value && html`<${Summary} />`}
      <${NotesButton} />
    </div>
    <${Tools} />
  </div>`;
}

function Tools() {
  const app = useApp();
  const { market, isScreening, screening, dialog, toast, dark } = app;
  const [view, exporting] = [app.view.value, useSignal(false)];
  const untouched = same(workOf(view), workOf({ ...view, ...BASELINE }));
  const folded = app.layout.value.focus === "map";

  /** @param {string} what its name, to start a sentence @param {string} text */
  async function copy(what, text) {
    try {
      await navigator.clipboard.writeText(text);
      toast.value = { text: `${what} copied` };
    } catch {
      // Browsers offer the clipboard only over HTTPS and on localhost.
      dialog.value = { title: what, body: html`<${CopyByHand} what=${what} text=${text} />` };
    }
  }
  function copyArguments() {
    const args = isScreening.value ? screening.rankingRequest.value.args : argsOf(view);
    copy("Tool arguments", JSON.stringify(args, null, 2));
  }
  async function saveMap() {
    exporting.value = true;
    await exportMap(app);
    exporting.value = false;
  }
  return html`<div class="tools inline">
    <${Tool} icon="bookmark" label="Scenarios" title="Save, open and compare"
      off=${!market.value || isScreening.value} onClick=${() => showScenarios(app)} />
    <${Tool} icon="reset" label="Reset" title="Reset to the baseline. Undo brings it back"
      off=${untouched} onClick=${app.reset} />
    <${Tool} icon="link" label="Copy link"
      off=${!view.market} onClick=${() => copy("Link", linkOf(view))} />
    <${Tool} icon="code" label="Copy for assistant" title="Copy as tool arguments" lesser
      off=${!view.market} onClick=${copyArguments} />
    <${Tool} icon="download" label="Export map" title="Export the map as one HTML file"
      off=${!market.value || exporting.value} onClick=${saveMap} />
    <span class="divider" />
    <${Tool} icon="panels" label=${folded ? "Show panels" : "Hide panels"} lesser
      onClick=${() => app.arrange({ focus: folded ? "normal" : "map" })} />
    <${IconButton} icon=${dark.value ? "sun" : "moon"}
      label="Use the ${dark.value ? "light" : "dark"} theme"
      onClick=${app.toggleTheme} />
  </div>`;
}

/**
 * A `lesser` tool is the first to give up its label in a narrow window.
 * @param {{icon: IconName, label: string, title?: string, lesser?: boolean, off?: boolean, onClick: () => void}} props
 */
const Tool = ({ label, title = label, lesser, ...rest }) =>
  html`<${Button} class=${classes("quiet", lesser && "lesser")} title=${title} ...${rest}>
    <span class="wide-only">${label}</span>
  <//>`;

/** @param {{what: string, text: string}} props */
function CopyByHand({ what, text }) {
  const selectAll = (/** @type {{target: HTMLTextAreaElement}} */ { target }) => target.select();
  return html`
    <p>This browser did not allow copying. Copy it from here.</p>
    <textarea readonly autofocus rows="8" aria-label=${what} value=${text} onFocus=${selectAll} />`;
}

function Summary() {
  const view = useApp().view.value;
  const { add, remove } = view;
  const capacities = view.scales.length + view.add_capacity.length;
  const rivals = view.add_competitors.length + view.remove_competitors.length;
  const assumed = changedAssumptions(useMarket(), view).length;
  const parts = [
    add.length && counted(add.length, "new store"),
    remove.length && `${remove.length} closed`,
    capacities && counted(capacities, "capacity change"),
    rivals && counted(rivals, "competitor change"),
    assumed && `${counted(assumed, "assumption")} changed`,
  ];
  const changes = joined(parts, ", ");
  const text = changes || "Baseline";
  return html`<p id="summary" class=${classes("summary", changes && "changed")} title=${text}>
    ${text}
  </p>`;
}

function NotesButton() {
  const { isScreening, screening, outcome, dialog } = useApp();
  const result = isScreening.value ? screening.shownRanking.value : outcome.value;
  if (!result) return null;
  const { caveats, sources, checks } = result;
  const example = caveats.some(({ code }) => code.startsWith("example_"));
  const label = caveats.length ? counted(caveats.length, "caveat") : "Sources";
  function open() {
    const body = html`
      <${Notes} title="Caveats" notes=${caveats} />
      <${Notes} title="Sources" notes=${sources} />
      <${Notes} title="Checks that hold" notes=${checks} />`;
    dialog.value = { title: "About these figures", body };
  }
  return html`<${Button} class="quiet hint" icon="info" onClick=${open}>
    ${example ? `Example data, ${label}` : label}
  <//>`;
}

/** @param {{title: string, notes: Note[]}} props */
const Notes = ({ title, notes }) =>
  notes.length > 0 &&
  html`<h3>${title}</h3><ul>${notes.map(({ message }) => html`<li>${message}</li>`)}</ul>`;
