/** What the layer goes by, and its best cells. */

/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { Button, Checkbox, Select } from "../ui/controls.js";
import { staleIf, Waiting } from "../ui/figures.js";
import { counted, titled } from "../ui/format.js";
import { NUMBERED } from "./state.js";
import { Weights } from "./weights.js";
import { contentsOf, figureOf, servedCells } from "./wording.js";

/** @type {Tab} */
export const areasTab = { id: "scout", Label: () => "Areas to scout", map: "cells", Body: Areas };

function Areas() {
  const [{ screening, view, commit }, market] = [useApp(), useMarket()];
  const layer = screening.layer.value;
  const weighted =
    layer === "hot_spots" ? !view.value.hot : ["overlay", "agreement"].includes(layer);
  const leaveOut = html`<${Checkbox} checked=${view.value.unserved}
    onToggle=${(/** @type {boolean} */ unserved) => commit({ unserved })}>
    ${`Leave out ${servedCells(market, layer)}`}
  <//>`;
  return html`<div class="scroll">
    <div class="basis">
      ${layer === "hot_spots" && html`<${HotSpotField} />`}
      ${weighted && html`<${Weights} />`}
      ${screening.followsClicks.value && html`<${ChosenCells} />`}
      ${screening.canLeaveOut.value && leaveOut}
    </div>
    <${BestCells} />
  </div>`;
}

function HotSpotField() {
  const [{ view, commit }, { fields, methods }] = [useApp(), useMarket().screening];
  const options = [
    ["", "Overlay scores"],
    ...Object.entries(fields).map(([name, label]) => [name, titled(label)]),
    ...methods
      .filter((one) => one !== "overlay")
      .map((one) => [one, `Scores of the ${one} engine`]),
  ];
  const choose = (/** @type {string} */ name) => commit({ hot: name || null });
  return html`<${Select} label="Clusters of" value=${view.value.hot ?? ""} options=${options}
    onChoose=${choose} />`;
}

function ChosenCells() {
  const [{ view, commit }, { shops, target_label }] = [useApp(), useMarket().screening];
  const { length } = view.value.like;
  const usual = shops ? `Like the cells with ${target_label}.` : "";
  return html`<div class="chosen-cells spread">
    <p role="status">
      <strong>${length ? `Like ${counted(length, "chosen cell")}.` : usual}</strong>
      ${length ? " Click cells to add or remove them." : " Click cells to find their look-alikes."}
    </p>
    ${length > 0 && html`<${Button} class="small" onClick=${() => commit({ like: [] })}>Clear<//>`}
  </div>`;
}

function BestCells() {
  const { screening, view, commit, map } = useApp();
  const { shownRanking, ranking, needsCells, layer } = screening;
  const cells = shownRanking.value?.hexes;
  if (!cells) return !needsCells.value && !ranking.error && html`<${Waiting}>Ranking…<//>`;
  if (!cells.length) return html`<p class="aside hint">No cell is left.</p>`;
  const rows = cells.map((cell, index) => {
    function show() {
      commit({ cell: cell.h3 });
      map.camera.reveal(cell);
    }
    return html`<li class=${cell.h3 === view.value.cell ? "open" : null}>
      <button class="row" type="button" data-cell=${cell.h3}
        title=${"why" in cell ? cell.why : null} onClick=${show}>
        <span class="badge ${index < NUMBERED ? "pick" : "plain"}">${index + 1}</span>
        <span class="naming">
          <span class="name">${cell.label}</span><span class="hint">${contentsOf(cell)}</span>
        </span>
        <span class="figures"><span class="amount">${figureOf(cell, layer.value)}</span></span>
      </button>
    </li>`;
  });
  return html`<ol class="rows scouted ${staleIf(ranking)}" id="scouted">${rows}</ol>`;
}
