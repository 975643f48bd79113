/** The choice between planning and screening, and screening's layers. */

/** @import { Market } from "../api/types.js" */
import { isScreening } from "../state/data.js";
import { commit, set } from "../state/store.js";
import { segmented } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { NAMES, offeredLayers, screenLayer } from "./data.js";

/** @param {Market} here */
export function viewChoice({ can_plan }) {
  /** @param {string} view */
  function choose(view) {
    set({ placing: null });
    commit({ screen: view === "screen" ? screenLayer() : null });
  }
  /** @type {[string, string][]} */
  const views = [
    ["plan", "Planning"],
    ["screen", "Screening"],
  ];
  return can_plan && segmented("View", isScreening() ? "screen" : "plan", views, choose);
}

/** @param {Market} here */
export function cellLayerChoice(here) {
  const options = offeredLayers(here).map((id) => {
    const onchange = () => commit({ screen: id });
    const input = h("input", {
      type: "radio",
      name: "layer",
      checked: id === screenLayer(),
      onchange,
    });
    return h("label.choice", { key: id }, input, NAMES[id]);
  });
  return h("fieldset.layers", { key: "cells" }, h("legend", {}, "Layer"), options);
}
