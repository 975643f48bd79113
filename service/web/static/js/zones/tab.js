/** "Demand": what the map is coloured by, and who lives around the selected zone. */

/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { Hints, staleIf } from "../ui/figures.js";
import { count, counted, joined, messagesOf } from "../ui/format.js";
import { Progress } from "../ui/progress.js";
import { Words } from "../ui/words.js";
import { ZoneLayerChoice } from "./layers.js";

/** @type {Tab} */
export const demandTab = {
  id: "demand",
  Label: () => "Demand",
  Body: Demand,
  printables: ({ rings, scenario }) => [
    { title: "Market summary", operation: "describe_market", args: scenario({}) },
    { title: "Ring report", operation: "site_profile", args: rings.freshArgs },
  ],
};

function Demand() {
  const [{ rings, view }, { zones, population }] = [useApp(), useMarket()];
  const found = view.value.selected && rings.value;
  const invitation = html`<p class="hint">
    Click the map, or find a place, to see who lives within 1, 3 and 5 miles of it.
  </p>`;
  return html`<div class="scroll">
    <div class="aside stack">
      <p class="hint about">
        ${joined([counted(zones, "zone"), population && `${count(population)} people`])}
      </p>
      <${ZoneLayerChoice} />
      ${!view.value.selected && invitation}
    </div>
    ${!found && html`<${Progress} of=${rings}>Counting the rings…<//>`}
    ${
      found &&
      html`<div class="aside stack ${staleIf(rings)}" id="rings-report">
        <${Words} blocks=${found.words} />
        <${Hints} lines=${messagesOf(found.caveats, /ring/)} />
      </div>`
    }
  </div>`;
}
