/** The names of places and of our stores, as many as fit without covering a marker or another. */

/** @import { Projection } from "./camera.js" */
/** @import { Named, Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html, useMemo } from "../preact.js";
import { indexOf } from "./box-index.js";
import { CROWD, styleAt } from "./pin.js";
import { MOST_PINS } from "./pins.js";

/** More names than this only hide the zones. */
const MOST_LABELS = 60;
/** Only this many of the largest places in sight are tried. */
const MOST_TRIED = 400;
const STRIDE = 128;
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

/** A long chain crowds the cities, whose names must then stand aside. @type {Style} */
const CITY = {
  kind: "place",
  gap: 4,
  spots: [...LANDMARK.spots, [0, 30], [0, -30], [1.4, 0], [-1.4, 0], [0, 42]],
};
const CITIES = 12;
/** A town's name would hide the dot of its one store. @type {Style} */
const UNDER_DOT = { ...PLACE, spots: [[0, 12]] };

/** @param {{scene: Scene}} props */
export function Labels({ scene }) {
  const { camera } = useApp().map;
  const [projection, { zoom }] = [camera.projection.value, camera.position.value];
  // Names keep their places during a gesture, and are laid out again every so far.
  const [across, down] = [projection.left, projection.top].map((at) => Math.floor(at / STRIDE));
  const view = camera.zooming.value
    ? ""
    : [across, down, zoom, projection.width, projection.height].join();
  const shown = useMemo(() => laidOut(scene, projection, zoom), [scene, view]);
  return shown.map(({ point, kind, offset }) => {
    const [x, y] = projection.pixelOf(point);
    const style = styleAt([x + offset[0], y + offset[1]].map(Math.round));
    return html`<span key=${[point.name, point.lon, point.lat].join()} class=${kind} style=${style}>${point.name}</span>`;
  });
}

/** @param {Scene} scene @param {Projection} projection @param {number} zoom */
function laidOut({ market, minor, occupied }, { pixelOf, inSight, inWorld }, zoom) {
  const rows = indexOf(market.stores).within(inWorld(), MOST_PINS);
  // Names lie over the stores when those are only dots.
  const seen = rows.length > MOST_PINS ? [] : Array.from(rows, (row) => market.stores[row]);
  const largest = indexOf(market.places).within(inWorld()).subarray(0, MOST_TRIED);
  const places = Array.from(largest, (row) => market.places[row]);
  const landmarks = largest.filter((row) => row < LANDMARKS).length;
  const cities = seen.length > CROWD ? CITIES : landmarks;
  /** @type {Box[]} */
  const taken = [...seen, ...occupied.filter((point) => inSight(point))]
    .map(pixelOf)
    .map(([x, y]) => ({ x, y, width: 18, height: 18 }));
  /** @type {[Named[], Style][]} */
  const wanted = [
    [places.slice(0, landmarks), seen.length > CROWD ? { ...CITY, kind: LANDMARK.kind } : LANDMARK],
    [seen.length > CROWD ? [] : seen, OURS],
    [zoom >= CLOSE_UP ? minor : [], OURS],
    [places.slice(landmarks, cities), CITY],
    [places.slice(cities), rows.length > MOST_PINS ? UNDER_DOT : PLACE],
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
      shown.push({ point, kind, offset: [box.x - x, box.y - y] });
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
