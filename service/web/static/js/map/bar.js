/** Along the top of the map: the place search, the layer and the competitors' switch. */

/** @import { CellLayer, Mode } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { nameOf } from "../screening/wording.js";
import { Search } from "../search/box.js";
import { Checkbox, Select } from "../ui/controls.js";
import { count } from "../ui/format.js";

export function MapBar() {
  const { view, commit, isScreening } = useApp();
  const { competitors, can_plan } = useMarket();
  const onToggle = (/** @type {boolean} */ on) => commit({ competitors: on });
  const toggle = html`<${Checkbox} checked=${view.value.competitors} onToggle=${onToggle}>
    Competitors<span class="count">${count(competitors.length)}</span>
  <//>`;
  return html`<div id="explore" class="sheet inline" role="group" aria-label="Places and layers">
    <${Search} /><${isScreening.value ? CellLayers : ZoneLayers} />${can_plan && toggle}
  </div>`;
}

function ZoneLayers() {
  const { zones, commit } = useApp();
  return html`<${Select} aria-label="Layer" value=${zones.layer.value.id}
    options=${zones.offered.value.map(({ id, label }) => [id, label])}
    onChoose=${(/** @type {Mode} */ mode) => commit({ mode })} />`;
}

function CellLayers() {
  const [{ screening, commit }, market] = [useApp(), useMarket()];
  return html`<${Select} aria-label="Layer" value=${screening.layer.value}
    options=${screening.offered.value.map((id) => [id, nameOf(market, id)])}
    onChoose=${(/** @type {CellLayer} */ screen) => commit({ screen })} />`;
}
