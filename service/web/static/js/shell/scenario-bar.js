/** Under the panel: the scenario in a few words, its caveats, and Undo. */

/** @import { Note } from "../api/types.js" */
import { changedAssumptions } from "../assumptions/tab.js";
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { Button, IconButton } from "../ui/controls.js";
import { classes, counted, joined } from "../ui/format.js";
import { BASELINE, same, workOf } from "../view/view.js";

export function ScenarioBar() {
  const { market, view, isScreening, undo, redo, reset, canUndo, canRedo } = useApp();
  const untouched = same(workOf(view.value), workOf({ ...view.value, ...BASELINE }));
  return html`<div class="scenario inline" role="group" aria-label="Scenario">
    ${market.value && !isScreening.value && html`<${Summary} />`}
    <${NotesButton} />
    <div class="tools inline">
      <${IconButton} icon="undo" label="Undo" off=${!canUndo.value} onClick=${undo} data-repeats />
      <${IconButton} icon="redo" label="Redo" off=${!canRedo.value} onClick=${redo} data-repeats />
      <${IconButton} icon="reset" label="Reset" title="Reset to the baseline. Undo brings it back"
        off=${untouched} onClick=${reset} />
    </div>
  </div>`;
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
  const examples = caveats.filter(({ code }) => code.startsWith("example_"));
  const example = examples.every(({ code }) => code === "example_spend") ? "spend" : "data";
  const label = caveats.length ? counted(caveats.length, "caveat") : "Sources";
  function open() {
    const body = html`
      <${Notes} title="Caveats" notes=${caveats} />
      <${Notes} title="Sources" notes=${sources} />
      <${Notes} title="Checks that hold" notes=${checks} />`;
    dialog.value = { title: "About these figures", body };
  }
  return html`<${Button} class="quiet hint" icon="info" onClick=${open}>
    ${examples.length ? `Example ${example}, ${label}` : label}
  <//>`;
}

/** @param {{title: string, notes: Note[]}} props */
const Notes = ({ title, notes }) =>
  notes.length > 0 &&
  html`<h3>${title}</h3><ul>${notes.map(({ message }) => html`<li>${message}</li>`)}</ul>`;
