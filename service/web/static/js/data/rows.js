/** One table's rows, a page at a time. */

/** @import { Page, Row } from "./rows-state.js" */
/** @import { ListedTable } from "./tables.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, Checkbox, IconButton, Input } from "../ui/controls.js";
import { classes, count, joined } from "../ui/format.js";
import { confirm } from "./confirm.js";
import { LoadButtons } from "./load.js";
import { cellsAt, nameOf, PAGE, pointOf } from "./rows-state.js";
import { Pending, Status } from "./status.js";

/** @param {{table: ListedTable}} props */
export function Rows({ table }) {
  const { kind, label, origin, purpose } = table;
  const { rows } = useApp().data;
  const page = rows.page.value;
  function back() {
    rows.open(null);
    focusSoon(`#table-${kind}`);
  }
  return html`
    <div class="data-head">
      <div class="wrapping inline">
        <${Button} id="all-tables" class="small" onClick=${back}>‹ All tables<//>
        <h3>${label}</h3>
        <${LoadButtons} table=${table} />
        ${page && html`<${TableTools} page=${page} />`}
      </div>
      <p class="hint">${joined([purpose, origin && `${origin}.`], " ")}</p>
      ${page && page.total > 0 && html`<${Filters} page=${page} />`}
    </div>
    <${Status} />
    ${
      page && rows.read.feed.error?.kind !== "input"
        ? html`<${Grid} page=${page} /><${Pager} page=${page} />`
        : html`<${Pending} of=${rows.read} />`
    }`;
}

/** @param {{page: Page}} props */
function TableTools({ page }) {
  const app = useApp();
  const { offers, exports, map, market, data } = app;
  const isCut = page.matching > page.most;
  function add() {
    const { longitude: lon, latitude: lat } = map.camera.position.value;
    // A territory may go by its store, and so has a point only if one is typed.
    const isPlace = ["lon", "name"].every((key) => page.editable.includes(key));
    const hasPin = market.value && isPlace && !page.editable.includes("store_id");
    data.rows.edit(page, null, hasPin ? cellsAt({ lon, lat }) : {});
    focusSoon("#row-editor :is(input, select)");
  }
  function save() {
    const args = { market: data.name.value, ...data.rows.query.value, offset: 0, limit: page.most };
    exports.saveWorkbook({ title: page.label, operation: "read_table", args });
  }
  const empty = () =>
    confirm(app, `Empty the ${page.label.toLowerCase()}?`, "Empty the table", {
      text: "Every row is deleted. Undo brings them back.",
      act: () => data.rows.empty(page),
    });
  const mayEdit = offers("edit_table");
  return html`
    ${mayEdit && page.editable.length > 0 && html`<${Button} class="small" icon="plus" onClick=${add}>Add a ${page.noun}<//>`}
    ${
      page.matching > 0 &&
      html`<${Button} class="small" icon="download" off=${exports.saving.busy} onClick=${save}>
        ${isCut ? `First ${count(page.most)} in Excel` : "Excel"}
      <//>`
    }
    ${mayEdit && page.can_empty && page.total > 0 && html`<${Button} class="small" icon="bin" onClick=${empty}>Empty<//>`}`;
}

/** @param {{page: Page}} props */
function Filters({ page }) {
  const { query, ask } = useApp().data.rows;
  const { search = "", left_out = false } = query.value ?? {};
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onChange = ({ currentTarget }) => ask({ search: currentTarget.value });
  return html`<div class="filters inline">
    <${Input} type="text" aria-label="Search the rows" placeholder="Search, then Enter"
      maxlength="200" value=${search} onChange=${onChange} />
    ${
      (page.left_out > 0 || left_out) &&
      html`<${Checkbox} checked=${left_out} onToggle=${(/** @type {boolean} */ on) => ask({ left_out: on })}>
        Only the ${count(page.left_out)} left out
      <//>`
    }
  </div>`;
}

/** @param {{page: Page}} props */
function Grid({ page }) {
  const { data, map, offers } = useApp();
  const { query, ask, edit, read } = data.rows;
  const { sort, descending = false } = query.value ?? {};
  if (!page.records.length) {
    return html`<p class="empty">${page.total ? "No row matches." : "It has no rows yet."}</p>`;
  }
  const shown = page.columns.flatMap((column, at) => (column.filled ? [{ ...column, at }] : []));
  const mayEdit = offers("edit_table") && page.editable.length > 0;
  const hasLeftOut = page.records.some((row) => row.left_out);
  /** @param {Row} row */
  function open(row) {
    if (!mayEdit || !read.feed.fresh) return;
    edit(page, row);
    const point = pointOf({ table: page, row, cells: {} });
    if (point) map.camera.reveal(point);
    focusSoon("#row-editor :is(input, select)");
  }
  const heads = shown.map(
    ({ key, label, type }) => html`<th scope="col" class=${type}
      aria-sort=${key === sort ? (descending ? "descending" : "ascending") : null}>
      <button type="button"
        onClick=${() => ask({ sort: key, descending: key === sort && !descending })}>${label}</button>
    </th>`,
  );
  const lines = page.records.map(
    (row) => html`<tr key=${row.number} class=${classes(row.left_out && "left-out")}
      onClick=${() => open(row)}>
      ${
        mayEdit &&
        html`<td><${IconButton} id="row-${row.number}" icon="edit"
          label="Correct ${nameOf({ table: page, row, cells: {} })}" /></td>`
      }
      ${hasLeftOut && html`<td>${row.left_out}</td>`}
      ${shown.map(({ at, type }) => html`<td class=${type} title=${row.texts[at]}>${row.texts[at]}</td>`)}
    </tr>`,
  );
  return html`<div class=${classes("scroll", read.feed.stale && "stale")} tabindex="0" role="region"
    aria-label="Rows" key=${page.offset}>
    <table class=${classes("data-grid", mayEdit && "editable")}>
      <thead><tr>
        ${mayEdit && html`<td />`}${hasLeftOut && html`<th scope="col">Left out</th>`}${heads}
      </tr></thead>
      <tbody>${lines}</tbody>
    </table>
  </div>`;
}

/** @param {{page: Page}} props */
function Pager({ page: { offset, records, matching } }) {
  const { ask } = useApp().data.rows;
  const end = offset + records.length;
  return (
    matching > PAGE &&
    html`<div class="panel-foot aside spread">
      <${Button} class="small" off=${!offset} data-repeats
        onClick=${() => ask({ offset: Math.max(offset - PAGE, 0) })}>Previous<//>
      <p class="hint">${count(offset + 1)} to ${count(end)} of ${count(matching)}</p>
      <${Button} class="small" off=${end >= matching} data-repeats
        onClick=${() => ask({ offset: end })}>Next<//>
    </div>`
  );
}
