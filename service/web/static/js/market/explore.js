/** On the left: which market, and what the map shows of it. */

import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { CellLayerChoice } from "../screening/layers.js";
import { Search } from "../search/box.js";
import { ConsentSwitches } from "../shell/consent.js";
import { Checkbox, Select } from "../ui/controls.js";
import { count, counted, joined, titled } from "../ui/format.js";
import { ZoneLayerChoice } from "../zones/layers.js";

export function Explore() {
  const { view, market, markets, isScreening, openMarket } = useApp();
  const shown = market.value;
  const options = markets.value?.markets.map(({ name }) => [name, titled(name)]) ?? [];
  const about = shown && [
    counted(shown.zones, shown.can_plan ? "zone" : "cell"),
    shown.population && `${count(shown.population)} people`,
  ];
  return html`<section id="explore" aria-label="Market and layers">
    <div class="group">
      <${Select} label="Market" value=${view.value.market} options=${options}
        onChoose=${openMarket} />
      <p class="hint about">${about && joined(about)}</p>
    </div>
    ${
      shown &&
      html`<${Search} /><${isScreening.value ? CellLayerChoice : ZoneLayerChoice} /><${Switches} />`
    }
  </section>`;
}

function Switches() {
  const { view, commit } = useApp();
  const { competitors, can_plan } = useMarket();
  const onToggle = (/** @type {boolean} */ on) => commit({ competitors: on });
  const toggle = html`<${Checkbox} checked=${view.value.competitors} onToggle=${onToggle}>
    Competitors<span class="count">${count(competitors.length)}</span>
  <//>`;
  return html`<div class="switches">${can_plan && toggle}<${ConsentSwitches} /></div>`;
}
