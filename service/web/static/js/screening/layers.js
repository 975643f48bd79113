/** The choice between planning and screening, and screening's layers. */

import { useApp } from "../context.js";
import { html } from "../preact.js";
import { LayerRadio, Segmented } from "../ui/controls.js";
import { LAYER_NAMES } from "./state.js";

const VIEWS = [
  ["plan", "Planning"],
  ["screen", "Screening"],
];

export function ViewChoice() {
  const { isScreening, screening, placing, commit } = useApp();
  /** @param {string} view */
  function choose(view) {
    placing.value = null;
    commit({ screen: view === "screen" ? screening.layer.value : null });
  }
  const value = isScreening.value ? "screen" : "plan";
  return html`<${Segmented} label="View" value=${value} options=${VIEWS} onChoose=${choose} />`;
}

export function CellLayerChoice() {
  const { screening, commit } = useApp();
  const radios = screening.offered.value.map(
    (id) => html`<${LayerRadio} key=${id} checked=${id === screening.layer.value}
      onChoose=${() => commit({ screen: id })}>${LAYER_NAMES[id]}<//>`,
  );
  return html`<fieldset class="layers"><legend>Layer</legend>${radios}</fieldset>`;
}
