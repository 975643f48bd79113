/** The Tables tab: what is loaded, and what is missing. */

/** @import { Result } from "../api/types.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { joined } from "../ui/format.js";
import { RowEditor } from "./editor.js";
import { LoadButtons } from "./load.js";
import { RowPins } from "./pins.js";
import { RefreshFold } from "./refresh.js";
import { Rows } from "./rows.js";
import { useReading } from "./state.js";
import { Broken, Pending, Status } from "./status.js";

/** @typedef {Result<"list_tables">["tables"][number]} ListedTable */

/** @type {Tab} */
export const tablesTab = {
  id: "tables",
  size: "wide",
  map: "either",
  needs: "list_tables",
  unloaded: true,
  Label: () => "Tables",
  Body() {
    const { tables, rows } = useApp().data;
    const listed = useReading(tables);
    useReading(rows.read);
    if (rows.draft.value) return html`<${RowEditor} draft=${rows.draft.value} />`;
    if (!listed) return html`<${Pending} of=${tables} />`;
    const open = listed.tables.find(({ kind }) => kind === rows.query.value?.kind);
    return html`
      <${Broken} of=${listed} />
      ${open ? html`<${Rows} table=${open} />` : html`<${Tables} tables=${listed.tables} />`}`;
  },
  printables({ data: { name, rows } }) {
    const [market, page] = [name.value, rows.page.value];
    if (!page) return [{ title: "List of tables", operation: "list_tables", args: { market } }];
    const args = { market, ...rows.query.value, offset: 0, limit: page.most };
    return [{ title: page.label, operation: "read_table", args }];
  },
  // An open table's pins stand alone, as a plan's markers would cover them.
  scene: (scene, { data }) =>
    data.rows.page.value ? { ...scene, markers: html`<${RowPins} />` } : scene,
};

/** @param {{tables: ListedTable[]}} props */
function Tables({ tables }) {
  const first = tables.filter(({ loaded, basic }) => loaded || basic);
  const rest = tables.filter((one) => !first.includes(one));
  const list = (/** @type {ListedTable[]} */ some) =>
    html`<ul class="rows data-list">
      ${some.map((table) => html`<${TableLine} key=${table.kind} table=${table} />`)}
    </ul>`;
  return html`<${Status} />
    <div class="scroll">
      ${list(first)}
      ${
        rest.length > 0 &&
        html`<details class="data-fold">
          <summary>More that you can load (${rest.length})</summary>
          ${list(rest)}
        </details>`
      }
      <${RefreshFold}>Fetch competitors and census figures from public sources<//>
    </div>`;
}

/** @param {{table: ListedTable}} props */
function TableLine({ table }) {
  const app = useApp();
  const { kind, label, loaded, holds, origin, purpose, missing } = table;
  function open() {
    app.data.rows.open(kind);
    focusSoon("#all-tables");
  }
  return html`<li class="spread">
    <button type="button" id="table-${kind}" onClick=${open}>
      <strong>${label}</strong>
      <span>${loaded ? joined([holds, origin]) : purpose}</span>
      ${missing && html`<span class=${loaded || table.basic ? "lacking" : "hint"}>${missing}</span>`}
    </button>
    <${LoadButtons} table=${table} />
  </li>`;
}
