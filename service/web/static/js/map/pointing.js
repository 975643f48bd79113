/** Outlines over the map: the scene's own, the selected area's and the one under the pointer. */

/** @import { Ground, ZoneFeature } from "../api/types.js" */
/** @import { Scene } from "./scene.js" */
import { state } from "../state/store.js";
import { h } from "../ui/dom.js";
import { projection, size } from "./camera.js";
import { dotRadius, isDot, ringsOf, zoneAt } from "./zones.js";

const NEAR_PIXELS = 7;

/** @param {Scene} scene */
export function sceneOutlines({ ground, outlined }) {
  const { pixelOf } = projection();
  const drawn = outlined.map(([kind, geometry]) => outline(ground, { geometry }, kind, pixelOf));
  return h("svg", {}, drawn);
}

/** @param {Scene} scene @param {[number, number] | null} pointer */
export function pointing({ ground, selected: id, describe }, pointer) {
  const view = projection();
  const selected = ground.features.find((zone) => zone.properties.geoid === id);
  const index = pointer ? zoneAt(ground, view, ...pointer) : -1;
  const under = ground.features[index];
  const outlines = [
    under && outline(ground, under, "under", view.pixelOf),
    selected && ["halo", "selected"].map((kind) => outline(ground, selected, kind, view.pixelOf)),
  ];
  return {
    outlines: h("svg", {}, outlines),
    tooltip:
      pointer && tooltip(pointer, competitorAt(ground, pointer) ?? (under && describe(index))),
  };
}

/**
 * @param {Ground} ground @param {Pick<ZoneFeature, "geometry">} zone @param {string} kind
 * @param {ReturnType<typeof projection>["pixelOf"]} pixelOf
 */
function outline(ground, zone, kind, pixelOf) {
  const rings = ringsOf(zone).map((ring) => ring.map(([lon, lat]) => pixelOf({ lon, lat })));
  if (!isDot(zone)) {
    return h("path", { class: kind, d: rings.map((ring) => `M${ring.join("L")}Z`).join("") });
  }
  const [[[cx, cy]]] = rings;
  return h("circle", { class: kind, cx, cy, r: dotRadius(ground) + 1 });
}

/** @param {Ground} ground @param {number[]} pointer */
function competitorAt({ competitors }, [x, y]) {
  if (!state.view.competitors) return null;
  const { pixelOf } = projection();
  const found = competitors.find((competitor) => {
    const [atX, atY] = pixelOf(competitor);
    return Math.hypot(atX - x, atY - y) <= NEAR_PIXELS;
  });
  return found ? [found.name || "Unnamed", "Competitor"] : null;
}

/** @param {number[]} pointer @param {string[] | undefined} lines */
function tooltip([x, y], lines) {
  if (!lines) return null;
  const [left, above] = [x > size.width - 200, y > size.height - 70];
  const style = {
    translate: `${x + (left ? -12 : 12)}px ${y + (above ? -12 : 12)}px`,
    transform: `translate(${left ? -100 : 0}%, ${above ? -100 : 0}%)`,
  };
  const rest = lines.slice(1).map((line) => h("span", {}, line));
  return h("p", { style }, h("strong", {}, lines[0]), rest);
}
