/** @import { Area } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html, useLayoutEffect, useRef } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { IconButton } from "../ui/controls.js";
import { boundsOfShape, middleOf } from "./geometry.js";
import { holds } from "./mercator.js";
import { wayRoundCard } from "./room.js";

/** Of a large area, this many pixels around the place that was clicked or found stay clear. */
const AROUND = 30;

/**
 * The card that opens at the map's right edge for a selected zone or cell.
 * @param {{kind: "zone" | "cell" | "candidate", title: string, subtitle: string, onClose: () => void, children: Children}} props
 */
export function Card({ kind, title, subtitle, onClose, children }) {
  function close() {
    onClose();
    focusSoon("#surface");
  }
  const onKeyDown = (/** @type {KeyboardEvent} */ { key }) => key === "Escape" && close();
  return html`<section
    id="${kind}-card" class="card sheet raised column"
    aria-label="Selected ${kind}" onKeyDown=${onKeyDown}
  >
    <div class="card-head">
      <div class="naming" role="status">
        <h2 class="name">${title}</h2><p class="hint">${subtitle}</p>
      </div>
      <${IconButton} icon="close" label="Close the ${kind}'s card" onClick=${close} />
    </div>
    ${children}
  </section>`;
}

/**
 * If a card would cover its own area or a numbered marker, the map moves aside. It moves back when
 * the card closes, unless the user has moved it since.
 * @param {Scene} scene
 */
export function useRoomForCard({ card, market, selected, occupied, legend }) {
  const { map, view, previewing } = useApp();
  const { camera } = map;
  const shift = useRef(
    /** @type {Record<"from" | "to", Camera["moved"]["value"]> | null} */ (null),
  );
  // Nothing may move under a hand that is dragging a store.
  const own = new Set([...market.centers, ...view.value.add]);
  const numbered = card ? occupied.filter((point) => !own.has(point)) : [];
  const places = useRef("");
  if (!previewing.value) places.current = numbered.map(({ lon, lat }) => [lon, lat]).join();
  useLayoutEffect(() => {
    const untouched = shift.current?.to === camera.moved.value ? shift.current : null;
    if (!card) {
      if (untouched) camera.moved.value = untouched.from;
      shift.current = null;
      return;
    }
    const area = market.features.find(({ properties }) => properties.geoid === selected);
    const { inSight, pixelOf } = camera.projection.value;
    const way = wayRoundCard([
      ...(area ? cornersOf(area, camera) : []),
      ...numbered.filter((point) => inSight(point)).map(pixelOf),
    ]);
    if (!way) return;
    const from = untouched ? untouched.from : camera.moved.value;
    camera.carry(...way);
    shift.current = { from, to: camera.moved.value };
  }, [!card, selected, places.current, !legend, camera.size.value]);
}

/** The pixels at the corners of the part of an area that matters. @param {Area} area @param {Camera} camera */
function cornersOf(area, { projection, spot }) {
  const { inSight, pixelOf } = projection.value;
  const bounds = boundsOfShape(area.geometry);
  const place =
    spot.value && holds(bounds, [spot.value.lon, spot.value.lat]) ? spot.value : middleOf(area);
  if (!inSight(place)) return [];
  const [[west, south, east, north], middle] = [bounds, pixelOf(place)];
  return [pixelOf({ lon: west, lat: north }), pixelOf({ lon: east, lat: south })].map((corner) =>
    corner.map((at, axis) => Math.max(middle[axis] - AROUND, Math.min(middle[axis] + AROUND, at))),
  );
}
