/** Every capacity and the whole weekly table at once, in place of the map. */

import { market, orders } from "../state/data.js";
import { arrange, state } from "../state/store.js";
import { button, staleIf } from "../ui/controls.js";
import { focusSoon, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { csvButton, forecastSummary, ordersChart, ordersTable } from "./forecast.js";
import { supply } from "./supply.js";

export function tablesButton() {
  const open = state.layout.focus === "tables";
  const toggle = () => {
    arrange({ focus: open ? "normal" : "tables" });
    focusSoon("#tables");
  };
  const label = open ? [icon("close"), "Back to the map"] : [icon("table"), "Show all tables"];
  return button(label, toggle, { id: "tables", class: "quiet" });
}

export function allTables() {
  const here = market.value;
  const stale = { class: staleIf(orders) };
  return [
    h(
      "div.panel-head",
      {},
      h("h2", {}, "Capacities and weekly orders"),
      h("div.tools", {}, csvButton(), tablesButton()),
    ),
    here &&
      h(
        "div.all-tables",
        { key: "all" },
        h("div", {}, supply(here, "columns")),
        h("div", stale, forecastSummary(), ordersChart(here, 376, innerWidth < 980 ? 170 : 320)),
        h("div", stale, ordersTable(here)),
      ),
  ];
}
