/** What the layer goes by, and its best cells. */

/** @import { App } from "../app.js" */
/** @import { Printable } from "../export/state.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { Button, Checkbox, Select } from "../ui/controls.js";
import { staleIf, Waiting } from "../ui/figures.js";
import { counted, titled } from "../ui/format.js";
import { LISTED } from "./state.js";
import { Weights } from "./weights.js";
import { contentsOf, figureOf, markOf, nameOf, servedCells } from "./wording.js";

/** @type {Tab} */
export const areasTab = {
  id: "scout",
  Label: () => "Areas to scout",
  map: "cells",
  Body: Areas,
  printables: (app) => [screeningReport(app), listOnShow(app)],
};

/** It goes by the weights and the switch, whichever layer is on show. @param {App} app @returns {Printable} */
export function screeningReport({ view, screening }) {
  const { market, weights, unserved } = view.value;
  const exclude_existing_independents = unserved && screening.canLeaveOut.value;
  const args = { market, weights, exclude_existing_independents, top_n: LISTED };
  return { title: "Screening report", operation: "overlay_suitability", args };
}

/** The report's workbook is the weighted overlay's list. @param {App} app @returns {Printable | false} */
function listOnShow({ screening: { layer, rankingRequest, needsCells } }) {
  const { name, args } = rankingRequest.value;
  return (
    layer.value !== "overlay" && {
      title: "List of areas",
      operation: name,
      args: needsCells.value ? null : args,
    }
  );
}

function Areas() {
  const [{ screening, view, commit }, market] = [useApp(), useMarket()];
  const layer = screening.layer.value;
  const weighted =
    layer === "hot_spots" ? !view.value.hot : ["overlay", "agreement"].includes(layer);
  const leaveOut = html`<${Checkbox} checked=${view.value.unserved}
    onToggle=${(/** @type {boolean} */ unserved) => commit({ unserved })}>
    ${`Leave out ${servedCells(market, layer)}`}
  <//>`;
  return html`<div class="scroll scouting">
    <div class="basis">
      ${layer === "hot_spots" && html`<${HotSpotField} />`}
      ${weighted && html`<${Weights} />`}
      ${screening.followsClicks.value && html`<${ChosenCells} />`}
      ${screening.canLeaveOut.value && leaveOut}
    </div>
    <div><${BestCells} /></div>
  </div>`;
}

function HotSpotField() {
  const [{ view, commit }, market] = [useApp(), useMarket()];
  const { fields, methods } = market.screening;
  const options = [
    ["", `${nameOf(market, "overlay")} scores`],
    ...Object.entries(fields).map(([name, label]) => [name, titled(label)]),
    ...methods
      .filter((one) => one !== "overlay")
      .map((one) => [one, `${nameOf(market, one)} scores`]),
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
  const [{ screening, view, commit, map }, market] = [useApp(), useMarket()];
  const { shownRanking, ranking, needsCells, layer } = screening;
  const cells = shownRanking.value?.hexes;
  if (!cells) return !needsCells.value && !ranking.error && html`<${Waiting}>Ranking…<//>`;
  if (screening.values.fresh?.best.length === 0) {
    return html`<p class="aside">Every cell has the same value here, so none is best.</p>`;
  }
  if (!cells.length) return html`<p class="aside hint">No cell is left.</p>`;
  const rows = cells.map((cell, index) => {
    function show() {
      commit({ cell: cell.h3 });
      map.camera.reveal(cell);
    }
    return html`<li class=${cell.h3 === view.value.cell ? "open" : null}>
      <button class="row" type="button" data-cell=${cell.h3}
        title=${"why" in cell ? cell.why : null} onClick=${show}>
        <span class="badge ${index < screening.best.value.length ? "pick" : "plain"}">${markOf(cell)}</span>
        <span class="naming">
          <span class="name">${cell.label}</span><span class="hint">${contentsOf(cell)}</span>
        </span>
        <span class="figures"><span class="amount">${figureOf(cell, layer.value)}</span></span>
      </button>
    </li>`;
  });
  return html`
    <div class="list-head">
      <h2>${nameOf(market, layer.value)}: best first</h2>${cells.some(({ tied }) => tied) && "= is a tie"}
    </div>
    <ol class="rows scouted ${staleIf(ranking)}" id="scouted">${rows}</ol>`;
}
