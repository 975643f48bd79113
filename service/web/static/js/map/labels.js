/** The names of places and of our stores, as many as fit without covering a marker or another. */

/** @import { Named, Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { CROWD, styleAt } from "./pin.js";

/** More names than this only hide the zones. */
const MOST_LABELS = 60;
/** From this zoom there is room to name centers and proposed stores too. */
const CLOSE_UP = 9;
/** A reader finds their way by the largest places, so this many go before our own names. */
const LANDMARKS = 1;

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{kind: string, gap: number, spots: [side: number, below: number][]}} Style */

/** @type {Style} */
const OURS = {
  kind: "ours",
  gap: 4,
  spots: [
    [0, 19],
    [0, -19],
    [1, 0],
    [-1, 0],
  ],
};
/** @type {Style} */
const PLACE = {
  kind: "place",
  gap: 18,
  spots: [
    [0, 0],
    [0, -10],
    [0, 10],
  ],
};
/** @type {Style} */
const LANDMARK = { kind: "place largest", gap: 4, spots: [[0, 0], [0, 12], ...OURS.spots] };

/** @param {{scene: Scene}} props */
export function Labels({ scene: { market, minor, occupied } }) {
  const [{ camera }, { places }] = [useApp().map, market];
  const { pixelOf, inSight } = camera.projection.value;
  const seen = market.stores.filter((store) => inSight(store));
  /** @type {Box[]} */
  const taken = [...seen, ...occupied.filter((point) => inSight(point))]
    .map(pixelOf)
    .map(([x, y]) => ({ x, y, width: 18, height: 18 }));
  /** @type {[Named[], Style][]} */
  const wanted = [
    [places.slice(0, LANDMARKS), LANDMARK],
    [seen.length > CROWD ? [] : seen, OURS],
    [camera.position.value.zoom >= CLOSE_UP ? minor : [], OURS],
    [places.slice(LANDMARKS), PLACE],
  ];
  const shown = [];
  for (const [points, { kind, gap, spots }] of wanted) {
    for (const point of points) {
      if (!point.name || shown.length >= MOST_LABELS || !inSight(point, -12)) continue;
      const [x, y] = pixelOf(point);
      const width = Math.min(point.name.length * 6.2, 160) + gap;
      const box = spots
        .map(([side, below]) => ({
          x: x + side * (width / 2 + 13),
          y: y + below,
          width,
          height: 14 + gap / 2,
        }))
        .find((box) => !taken.some((other) => overlap(box, other)));
      if (!box) continue;
      taken.push(box);
      shown.push(html`<span class=${kind} style=${styleAt([box.x, box.y])}>${point.name}</span>`);
    }
  }
  return shown;
}

/** @param {Box} one @param {Box} other */
function overlap(one, other) {
  return (
    Math.abs(one.x - other.x) * 2 < one.width + other.width &&
    Math.abs(one.y - other.y) * 2 < one.height + other.height
  );
}
