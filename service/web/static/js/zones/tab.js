/** "Demand": the market's size, and what the map is coloured by. */

/** @import { Tab } from "../ui/tabs.js" */
import { useMarket } from "../context.js";
import { html } from "../preact.js";
import { count, counted, joined } from "../ui/format.js";
import { ZoneLayerChoice } from "./layers.js";

/** @type {Tab} */
export const demandTab = { id: "demand", Label: () => "Demand", Body: Demand };

function Demand() {
  const { zones, population } = useMarket();
  return html`<div class="scroll">
    <div class="aside stack">
      <p class="hint about">
        ${joined([counted(zones, "zone"), population && `${count(population)} people`])}
      </p>
      <${ZoneLayerChoice} />
    </div>
  </div>`;
}
