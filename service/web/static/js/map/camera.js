/** Where the map looks. It survives a reload of the tab. */

/** @import { Market, Point } from "../api/types.js" */
/** @import { ReadonlySignal } from "../preact.js" */
/** @import { Bounds } from "./geometry.js" */
import { fitView } from "/static/maps/layers.js";
import { computed, effect, signal } from "../preact.js";
import { sessionSignal } from "../ui/browser.js";
import { boundsOf } from "./geometry.js";

/** Where there is room, the market is fitted beside the legend rather than under it. */
const LEGEND_WIDTH = 170;
export const ZOOM = { minZoom: 2, maxZoom: 16 };

/** The deck.gl that the page loads from the server. @type {any} */
export const gl = Reflect.get(globalThis, "deck");

/** @typedef {{longitude: number, latitude: number, zoom: number}} Position */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {ReturnType<typeof projectionOf>} Projection */
/** @typedef {ReturnType<typeof createCamera>} Camera */

/** @param {ReadonlySignal<Market | null>} drawn the market whose areas are on the map */
export function createCamera(drawn) {
  const size = signal({ width: 1, height: 1 });
  /** Until the user moves it, this is null, and the camera fits the market at any size of map. */
  const moved = sessionSignal(
    "candy-camera",
    /** @type {{market?: string, position: Position} | null} */ (null),
  );
  const position = computed(() => moved.value?.position ?? fitted(drawn.value, size.value));
  const projection = computed(() => projectionOf(position.value, size.value));

  function fit() {
    moved.value = null;
  }
  effect(() => {
    if (drawn.value && drawn.value.market !== moved.peek()?.market) fit();
  });

  /** @param {Position} to */
  function moveTo({ longitude, latitude, zoom }) {
    const held = Math.min(ZOOM.maxZoom, Math.max(ZOOM.minZoom, zoom));
    moved.value = { market: drawn.value?.market, position: { longitude, latitude, zoom: held } };
  }
  /** @param {Point} point */
  function lookAt({ lon, lat }, zoom = position.value.zoom) {
    moveTo({ longitude: lon, latitude: Math.max(-85, Math.min(85, lat)), zoom });
  }

  return {
    size,
    moved,
    position,
    projection,
    fit,
    moveTo,
    lookAt,
    /** @param {number} steps */
    zoomBy: (steps) => moveTo({ ...position.value, zoom: position.value.zoom + steps }),
    /** Pan to a point only if it is out of sight. @param {Point} point */
    reveal(point) {
      if (!projection.value.inSight(point, -16)) lookAt(point);
    },
    /**
     * Close in on an area, unless it is all in sight and large enough to read.
     * @param {Bounds} bounds
     */
    closeIn(bounds) {
      const [west, south, east, north] = bounds;
      const { inSight } = projection.value;
      const whole = inSight({ lon: west, lat: south }) && inSight({ lon: east, lat: north });
      const wanted = fitView(bounds, size.value.width, size.value.height);
      if (!whole || wanted.zoom - position.value.zoom >= 1) moveTo(wanted);
    },
  };
}

/**
 * The position that shows a whole market.
 * @param {Market | null} market @param {Size} size @returns {Position}
 */
function fitted(market, size) {
  if (!market) return { longitude: 0, latitude: 0, zoom: ZOOM.minZoom };
  // `fitView` leaves a margin of its own. Outlines need less than that.
  const margin = 24;
  const bounds = market.frame ?? boundsOf(market);
  const whole = fitView(bounds, size.width + margin, size.height + margin);
  const [west] = projectionOf(whole, size).pixelOf({ lon: bounds[0], lat: bounds[1] });
  if (west >= LEGEND_WIDTH + 10 || size.width <= 2.7 * LEGEND_WIDTH) return whole;
  const room = size.width - LEGEND_WIDTH;
  const beside = fitView(bounds, room + margin, size.height + margin);
  return { ...beside, longitude: projectionOf(beside, size).pointAt(room / 2, 0).lon };
}

/** Converts between places and the map's pixels. @param {Position} position @param {Size} size */
function projectionOf(position, { width, height }) {
  const viewport = new gl.WebMercatorViewport({ ...position, width, height });
  /** @param {Point} point @returns {number[]} */
  const pixelOf = ({ lon, lat }) => viewport.project([lon, Math.max(-89, Math.min(89, lat))]);
  return {
    pixelOf,
    /** @param {number} x @param {number} y @returns {Point} */
    pointAt(x, y) {
      const [lon, lat] = viewport.unproject([x, y]);
      return { lon, lat };
    },
    /** @param {Point} point @param {number} [margin] how many pixels beyond the edge still count */
    inSight(point, margin = 0) {
      const [x, y] = pixelOf(point);
      return x > -margin && y > -margin && x < width + margin && y < height + margin;
    },
  };
}
