/** One row as a form. Nothing is saved until Save. */

/** @import { Draft, Page } from "./rows-state.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, Field } from "../ui/controls.js";
import { cellOf, nameOf, pointOf } from "./rows-state.js";
import { Status } from "./status.js";

/** A table with nothing in it yet shows this many of its columns unfolded. */
const FIRST_COLUMNS = 6;

/** @param {{draft: Draft}} props */
export function RowEditor({ draft }) {
  const { data, market, map } = useApp();
  const { rows, saving } = data;
  const { table, row, cells } = draft;
  const columns = table.columns.filter(({ key }) =>
    (row?.editable ?? table.editable).includes(key),
  );
  const filled = columns.filter((column) => column.filled);
  const first =
    filled.length && columns.length > FIRST_COLUMNS ? filled : columns.slice(0, FIRST_COLUMNS);
  const rest = columns.filter((column) => !first.includes(column));
  const [isTyped, point] = [Object.keys(cells).length > 0, pointOf(draft)];

  function close() {
    rows.close();
    focusSoon(row ? `#row-${row.number}` : "#all-tables");
  }
  /** @param {"change" | "add" | "delete" | "keep"} action */
  async function save(action) {
    if (await rows.save(draft, action)) focusSoon("#all-tables");
  }
  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    event.preventDefault();
    if (isTyped) save(row ? "change" : "add");
  }
  const fields = (/** @type {Page["columns"]} */ some) =>
    html`<div class="data-fields">
      ${some.map((column) => html`<${Cell} key=${column.key} column=${column} draft=${draft} />`)}
    </div>`;
  return html`<form id="row-editor" class="column panel-body" onSubmit=${onSubmit}>
    <div class="scroll aside stack top">
      <h3>${row ? `Correct ${nameOf({ ...draft, cells: {} })}` : `A new ${table.noun}`}</h3>
      ${row?.left_out && html`<p>It does not count. ${row.left_out}.</p>`}
      ${
        point &&
        market.value &&
        html`<div class="wrapping inline">
          <p class="hint">Drag its pin on the map, or move it with the arrow keys.</p>
          <${Button} class="small" onClick=${() => {
            map.camera.lookAt(point, Math.max(map.camera.position.value.zoom, 12));
            focusSoon("#row-pin");
          }}>Go to the pin<//>
        </div>`
      }
      ${fields(first)}
      ${rest.length > 0 && html`<details><summary>More columns</summary>${fields(rest)}</details>`}
    </div>
    <${Status} />
    <div class="panel-foot aside wrapping">
      <button class="button primary" type="submit" aria-disabled=${!isTyped || saving.busy || null}>
        Save
      </button>
      <${Button} off=${saving.busy} onClick=${close}>${isTyped ? "Discard" : "Back"}<//>
      ${row?.left_out && html`<${Button} off=${saving.busy || isTyped} onClick=${() => save("keep")}>Count it<//>`}
      ${
        row &&
        !(row.left_out && !columns.some(({ key }) => key === "id")) &&
        html`<${Button} icon="bin" off=${saving.busy} onClick=${() => save("delete")}>Delete<//>`
      }
    </div>
  </form>`;
}

/** @param {{column: Page["columns"][number], draft: Draft}} props */
function Cell({ column: { key, label, type, choices }, draft }) {
  const { rows, saving } = useApp().data;
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = ({ currentTarget }) => rows.type({ [key]: currentTarget.value });
  const value = cellOf(draft, key);
  const box = choices.length
    ? html`<select value=${value} disabled=${saving.busy} onChange=${onInput}>
        ${[...new Set(["", ...choices, value])].map((one) => html`<option value=${one}>${one}</option>`)}
      </select>`
    : html`<input type=${type === "date" ? "date" : "text"} value=${value} maxlength="2000"
        readonly=${saving.busy} onInput=${onInput} />`;
  return html`<${Field} label=${label}>${box}<//>`;
}
