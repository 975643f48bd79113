/** Every capacity and the whole weekly table at once, in place of the map. */

import { useApp } from "../context.js";
import { CsvButton, ForecastSummary, OrdersChart, OrdersTable } from "../forecast/tab.js";
import { html } from "../preact.js";
import { Supply } from "../supply/tab.js";
import { focusSoon, useSizeOf } from "../ui/browser.js";
import { Button } from "../ui/controls.js";
import { staleIf } from "../ui/figures.js";

export function TablesButton() {
  const { layout, arrange } = useApp();
  const open = layout.value.focus === "tables";
  function toggle() {
    arrange({ focus: open ? "normal" : "tables" });
    focusSoon("#tables");
  }
  return html`<${Button} id="tables" class="quiet" icon=${open ? "close" : "table"}
    onClick=${toggle}>
    ${open ? "Back to the map" : "Show all tables"}
  <//>`;
}

export function AllTables() {
  const { market, forecast } = useApp();
  const pane = `column ${staleIf(forecast.orders)}`;
  const height = useSizeOf("tray").width < 980 ? 170 : 320;
  const tables = html`<div class="all-tables panes divided">
    <div class="column"><${Supply} centersAs="columns" /></div>
    <div class=${pane}><${ForecastSummary} /><${OrdersChart} width=${376} height=${height} /></div>
    <div class=${pane}><${OrdersTable} /></div>
  </div>`;
  return html`
    <div class="panel-head inline">
      <h2>Capacities and weekly orders</h2>
      <div class="tools inline"><${CsvButton} /><${TablesButton} /></div>
    </div>
    ${market.value && tables}`;
}
