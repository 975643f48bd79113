/** @import { Signal } from "../preact.js" */
/** @import { Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { nearest, zoneAt } from "./geometry.js";
import { competitorLook } from "./ground.js";
import { dotAt } from "./pins.js";

/**
 * The painted marker or the area under the pointer.
 * @param {{scene: Scene, pointer: Signal<number[] | null>}} props
 */
export function Tooltip({ scene: { market, describe }, pointer }) {
  const { map, view } = useApp();
  if (!pointer.value) return null;
  const [[x, y], projection] = [pointer.value, map.camera.projection.value];
  const dot = dotAt(map, [x, y]);
  const competitor =
    view.value.competitors &&
    nearest(
      market.competitors,
      projection,
      [x, y],
      competitorLook(market, projection).size / 2 + 1,
    );
  const row = zoneAt(market, projection, x, y);
  if (!dot && !competitor && row < 0) return null;
  const [title, ...lines] = dot
    ? [dot.title]
    : competitor
      ? [competitor.name || "Unnamed", "Competitor"]
      : describe(row);
  const { width, height } = map.camera.size.value;
  const [left, above] = [x > width - 200, y > height - 70];
  const style = {
    translate: `${x + (left ? -12 : 12)}px ${y + (above ? -12 : 12)}px`,
    transform: `translate(${left ? -100 : 0}%, ${above ? -100 : 0}%)`,
  };
  return html`<p class="sheet raised" style=${style}>
    <strong>${title}</strong>${lines.map((line) => html`<span>${line}</span>`)}
  </p>`;
}
