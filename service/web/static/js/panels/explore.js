/** On the left: which market, and what the map shows of it. */

/** @import { Layer } from "/static/maps/scales.js" */
/** @import { Market } from "../api/types.js" */
/** @import { Mode } from "../state/view.js" */
import { LAYERS } from "/static/maps/scales.js";
import { layerOnShow, rampOf } from "../map/colours.js";
import { cellLayerChoice } from "../screening/layers.js";
import { isScreening, layers, market, markets } from "../state/data.js";
import { openMarket } from "../state/edits.js";
import { commit, state } from "../state/store.js";
import { checkbox, field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, counted, titled } from "../ui/format.js";
import { consentSwitches } from "./consent.js";
import { search } from "./search.js";

export function explore() {
  const here = market.value;
  /** @type {[string, string][]} */
  const options = markets.value?.markets.map(({ name }) => [name, titled(name)]) ?? [];
  return [
    h(
      "div.group",
      {},
      field("Market", select(state.view.market, options, openMarket)),
      h("p.hint.about", {}, here && about(here)),
    ),
    here && [
      search(),
      isScreening() ? cellLayerChoice(here) : [layerChoice(here), segmentChoice(here)],
      switches(here),
    ],
  ];
}

/** @param {Market} here */
function about({ zones, population, can_plan }) {
  return [
    counted(zones, can_plan ? "zone" : "cell"),
    population ? ` · ${count(population)} people` : null,
  ];
}

/** @param {Market} here */
function layerChoice(here) {
  const offered = LAYERS.filter(({ id }) => id !== "specialty" || here.segments.length > 0);
  return h("fieldset.layers", {}, h("legend", {}, "Layer"), offered.map(layerOption));
}

/** @param {Layer} layer */
function layerOption(layer) {
  const onchange = () => commit({ mode: /** @type {Mode} */ (layer.id) });
  const ramp = rampOf(layer).map((background) => h("span", { style: { background } }));
  return h(
    "label.choice",
    { key: layer.id, title: layer.unit },
    h("input", { type: "radio", name: "layer", checked: layer === layerOnShow(), onchange }),
    layer.label,
    h("span.ramp", {}, ramp.slice(0, 6)),
  );
}

/** @param {Market} here */
function segmentChoice({ segments }) {
  if (!segments.length) return null;
  const chosen = state.view.segment ?? layers.value?.segment ?? "";
  /** @type {[string, string][]} */
  const options = segments.map(({ id, label }) => [id, label]);
  /** @param {string} segment */
  const choose = (segment) => commit({ segment, mode: "specialty" });
  return field("Segment", select(chosen, options, choose));
}

/** @param {Market} here */
function switches({ competitors, can_plan }) {
  const label = ["Competitors", h("span.count", {}, count(competitors.length))];
  return h(
    "div.switches",
    {},
    can_plan && checkbox(label, state.view.competitors, (on) => commit({ competitors: on })),
    consentSwitches(),
  );
}
