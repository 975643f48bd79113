/** The steps that load a table: our stores with their sales, and the competitors. */

import { useApp, useMarket } from "../context.js";
import { RefreshFold } from "../data/refresh.js";
import { openImport } from "../importing/open.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { count, counted, joined } from "../ui/format.js";
import { Status, StepFrame, stepTab } from "./step.js";

export const storesStep = stepTab("stores", "Stores", Stores);
export const competitorsStep = stepTab("competitors", "Competitors", Competitors);

/** @param {string} kind */
const useTable = (kind) => useApp().setup.tables.value?.tables.find((one) => one.kind === kind);

/** @param {{kind: string, primary?: boolean, children: string}} props */
function Load({ kind, primary, children }) {
  const app = useApp();
  return html`<${Button} class=${primary ? "primary" : null} icon="upload"
    onClick=${() => openImport(app, { kind })}>${children}<//>`;
}

function Stores() {
  const { stores, stores_with_sales: sold, zones, population, sales_history } = useMarket();
  const people = population ? `${count(population)} people in ` : "";
  const area = html`<${Status} done>The area has ${people}${counted(zones, "zone")}.<//>`;
  if (!stores.length) {
    return html`<${StepFrame} step="stores" title="Do you have stores here?">
      ${area}
      <p>
        With them, a plan counts what a new store would take from your own. If you have none here
        yet, skip this: the plan then starts from nothing.
      </p>
      <div class="wrapping"><${Load} kind="stores" primary>Choose the store list<//></div>
    <//>`;
  }
  const held = counted(stores.length, "store");
  if (!sold) {
    return html`<${StepFrame} step="stores" title="What do your stores sell?">
      ${area}<${Status} done>${held} ${stores.length === 1 ? "is" : "are"} on the map.<//>
      <${Status} done=${false}>None has sales yet.<//>
      <p>
        Sales teach the model how your customers shop. Without them you can still compare places,
        but the dollars rest on assumptions.
      </p>
      <div class="wrapping">
        <${Load} kind="history" primary>Choose sales by week or month<//>
        <${Load} kind="stores">Choose a list with yearly sales<//>
      </div>
    <//>`;
  }
  const some = sold < stores.length ? `${count(sold)} of them` : "all";
  const history = sales_history && `The sales history runs to ${sales_history.last}.`;
  return html`<${StepFrame} step="stores" title="Your stores are in">
    ${area}<${Status} done>${joined([`${held}, ${some} with sales.`, history], " ")}<//>
    ${!history && html`<p>Sales by week or month would add seasons, a forecast and a test against the past.</p>`}
    <div class="wrapping">
      ${!history && html`<${Load} kind="history">Add a sales history<//>`}
      <${Load} kind="stores">Replace the store list<//>
    </div>
  <//>`;
}

function Competitors() {
  const [competitors, table] = [useMarket().competitors.length, useTable("competitors")];
  return html`<${StepFrame} step="competitors" title="Where else can your customers shop?">
    ${
      competitors
        ? html`<${Status} done>${table?.holds || counted(competitors, "competitor")}.<//>`
        : html`<${Status} done=${false}>There are no competitors yet. ${table?.missing}<//>`
    }
    <p>
      A list needs only each shop's address or coordinates. If your own stores are in it, they are
      left out for you.
    </p>
    <div class="wrapping">
      <${Load} kind="competitors" primary=${!competitors}>
        ${competitors ? "Replace the list" : "Choose a list of competitors"}
      <//>
    </div>
    <${RefreshFold}>Or fetch them from public sources<//>
  <//>`;
}
