/** The outlines of the selected zone and of the one under the pointer, and the tooltip. */

/** @import { Market, ZoneFeature } from "../api/types.js" */
import { state } from "../state/store.js";
import { h } from "../ui/dom.js";
import { zoneName } from "../ui/format.js";
import { projection, size } from "./camera.js";
import { colouring } from "./colours.js";
import { dotRadius, isDot, ringsOf, zoneAt } from "./zones.js";

const NEAR_PIXELS = 7;

/** @param {Market} market @param {[number, number] | null} pointer */
export function pointing(market, pointer) {
  const selected = market.features.find((zone) => zone.properties.geoid === state.view.selected);
  const index = pointer ? zoneAt(market, projection(), ...pointer) : -1;
  const under = market.features[index];
  const outlines = [
    under && outline(market, under, "under"),
    selected && [outline(market, selected, "halo"), outline(market, selected, "selected")],
  ];
  return {
    outlines: h("svg", {}, outlines),
    tooltip:
      pointer &&
      tooltip(pointer, competitorAt(market, pointer) ?? (under && zoneLines(under, index))),
  };
}

/** @param {Market} market @param {ZoneFeature} zone @param {string} kind */
function outline(market, zone, kind) {
  const { pixelOf } = projection();
  const rings = ringsOf(zone).map((ring) => ring.map(([lon, lat]) => pixelOf({ lon, lat })));
  if (!isDot(zone)) {
    return h("path", { class: kind, d: rings.map((ring) => `M${ring.join("L")}Z`).join("") });
  }
  const [[[cx, cy]]] = rings;
  return h("circle", { class: kind, cx, cy, r: dotRadius(market) + 1 });
}

/** @param {Market} market @param {number[]} pointer */
function competitorAt({ competitors }, [x, y]) {
  if (!state.view.competitors) return null;
  const { pixelOf } = projection();
  const found = competitors.find((competitor) => {
    const [atX, atY] = pixelOf(competitor);
    return Math.hypot(atX - x, atY - y) <= NEAR_PIXELS;
  });
  return found ? [found.name || "Unnamed", "Competitor"] : null;
}

/** @param {ZoneFeature} zone @param {number} index */
function zoneLines({ properties }, index) {
  const colours = colouring();
  return [zoneName(properties), colours?.scale.text(colours.totals[index]) ?? ""];
}

/** @param {number[]} pointer @param {string[] | undefined} lines */
function tooltip([x, y], lines) {
  if (!lines) return null;
  const [left, above] = [x > size.width - 200, y > size.height - 70];
  const style = {
    translate: `${x + (left ? -12 : 12)}px ${y + (above ? -12 : 12)}px`,
    transform: `translate(${left ? -100 : 0}%, ${above ? -100 : 0}%)`,
  };
  return h("p", { style }, h("strong", {}, lines[0]), lines[1]);
}
