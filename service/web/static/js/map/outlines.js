/** Outlines over the map: the scene's own, the selected area's and the one under the pointer. */

/** @import { Signal } from "../preact.js" */
/** @import { Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html, useMemo } from "../preact.js";
import { ringsOf, zoneAt } from "./geometry.js";

/** @param {{shapes: Scene["outlined"]}} props */
export function Outlines({ shapes }) {
  const { pixelOf } = useApp().map.camera.projection.value;
  const drawn = shapes.map(([kind, geometry]) => {
    const rings = ringsOf(geometry).map((ring) => ring.map(([lon, lat]) => pixelOf({ lon, lat })));
    return html`<path class=${kind} d=${rings.map((ring) => `M${ring.join("L")}Z`).join("")} />`;
  });
  return html`<svg>${drawn}</svg>`;
}

/** @param {{scene: Scene, pointer: Signal<[number, number] | null>}} props */
export function Highlights({ scene, pointer }) {
  const [{ market }, projection] = [scene, useApp().map.camera.projection.value];
  const under = pointer.value && market.features[zoneAt(market, projection, ...pointer.value)];
  const selected = useMemo(
    () =>
      scene.selected &&
      market.features.find(({ properties }) => properties.geoid === scene.selected),
    [market.features, scene.selected],
  );
  const shapes = Object.entries({ under, halo: selected, selected }).flatMap(([kind, area]) =>
    area ? [[kind, area.geometry]] : [],
  );
  return html`<${Outlines} shapes=${shapes} />`;
}
