/** @import { Mode } from "../view/view.js" */
import { useApp, useMarket } from "../context.js";
import { rampOf } from "../map/colours.js";
import { html } from "../preact.js";
import { LayerRadio, Select } from "../ui/controls.js";

/** The planning map's layers, and the segment of its Specialty layer. */
export function ZoneLayerChoice() {
  const { zones, view, commit, dark } = useApp();
  const radios = zones.offered.value.map((layer) => {
    const choose = () => commit({ mode: /** @type {Mode} */ (layer.id) });
    const ramp = rampOf(layer, dark.value).slice(0, 6);
    return html`<${LayerRadio} key=${layer.id} title=${layer.unit}
      checked=${layer === zones.layer.value} onChoose=${choose}>
      ${layer.label}
      <span class="ramp">${ramp.map((background) => html`<span style=${{ background }} />`)}</span>
    <//>`;
  });
  const segments = useMarket().segments.map(({ id, label }) => [id, label]);
  const chosen = view.value.segment ?? zones.layers.value?.segment ?? "";
  const choose = (/** @type {string} */ segment) => commit({ segment, mode: "specialty" });
  return html`
    <fieldset class="layers"><legend>Layer</legend>${radios}</fieldset>
    ${
      segments.length > 0 &&
      html`<${Select} label="Segment" value=${chosen} options=${segments} onChoose=${choose} />`
    }`;
}
