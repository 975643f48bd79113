/** "Orders": the cases to buy from each supplier, and when. */

/** @import { Result } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Printable } from "../export/state.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { WorkbookButton } from "../export/menu.js";
import { HorizonFields } from "../forecast/horizon.js";
import { categoryName, centerName } from "../market/names.js";
import { html, useSignal } from "../preact.js";
import { NumberInput, Select } from "../ui/controls.js";
import { Hints, staleIf } from "../ui/figures.js";
import { count, day, dollars, messagesOf } from "../ui/format.js";
import { Missing } from "../ui/missing.js";
import { Progress } from "../ui/progress.js";
import { Words } from "../ui/words.js";

/** @typedef {Result<"order_plan">} OrderPlan */

const OWN_CAVEATS = /stock|supplier|history|order|weak_fit/;

/** @param {App} app @returns {Printable} */
const printable = ({ orders }) => ({
  title: "Order plan",
  operation: "order_plan",
  args: orders.plan.freshArgs,
});

/** @type {Tab} */
export const ordersTab = {
  id: "orders",
  Label: () => "Orders",
  size: "full",
  needs: "order_plan",
  Tools: () => html`<${WorkbookButton} printable=${printable(useApp())} class="quiet" />`,
  Body: Orders,
  printables: (app) => [printable(app)],
};

function Orders() {
  const [{ plan, serviceLevel }, market] = [useApp().orders, useMarket()];
  if (!market.has_suppliers) {
    return html`<${Missing} kind="suppliers" action="Load suppliers">
      With your suppliers' lead times and case values, the forecast becomes cases to order, and a
      workbook with a sheet to send to each.
    <//>`;
  }
  const found = plan.value;
  const level = serviceLevel.value ?? found?.target;
  /** @param {number} percent */
  function setLevel(percent) {
    serviceLevel.value = Number.isNaN(percent) ? null : percent / 100;
  }
  return html`
    <div class="controls aside wrapping">
      <${HorizonFields} from=${found?.start_date} />
      <${NumberInput} label="Service level, %" min="50" max="99.9" required=${false}
        title="The share of weeks in which a center should meet a category's whole need"
        value=${level ? Number((level * 100).toPrecision(10)) : ""} onCommit=${setLevel} />
    </div>
    <${Progress} of=${plan}>Planning the orders…<//>
    ${
      found &&
      html`<div class="scroll aside halves ${staleIf(plan)}" id="orders">
        <div class="stack top">
          <${Words} blocks=${found.words} />
          <${Hints} lines=${messagesOf(found.caveats, OWN_CAVEATS)} />
        </div>
        ${found.orders.length > 0 && html`<${BySupplier} found=${found} />`}
      </div>`
    }`;
}

/** @param {{found: OrderPlan}} props */
function BySupplier({ found }) {
  const [market, wanted] = [useMarket(), useSignal("")];
  const names = [...new Set(found.orders.map(({ supplier }) => supplier))].sort();
  const supplier = names.includes(wanted.value) ? wanted.value : names[0];
  const lines = found.orders.filter((line) => line.supplier === supplier);
  const atCost = lines.every(({ cost }) => cost !== null);
  const table = {
    kind: "table",
    headers: [
      "Order on",
      "Arrives",
      "Deliver to",
      "Category",
      "Cases",
      atCost ? "Cost" : "Sells for",
    ],
    figures: [false, false, false, false, true, true],
    cells: lines.map((line) => [
      day(line.order_date),
      day(line.arrival_date),
      centerName(market, line.dc),
      categoryName(market, line.category),
      count(line.cases),
      dollars(atCost ? (line.cost ?? 0) : line.value),
    ]),
  };
  /** @param {string} name */
  function choose(name) {
    wanted.value = name;
  }
  return html`<div class="stack top" id="by-supplier">
    <${Select} label="Every order from" value=${supplier} options=${names.map((one) => [one, one])}
      onChoose=${choose} />
    <${Words} key=${supplier} blocks=${[table]} />
  </div>`;
}
