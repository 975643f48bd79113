/** Where the map looks. It survives a reload of the tab. */

/** @import { Market, Point } from "../api/types.js" */
/** @import { ReadonlySignal } from "../preact.js" */
/** @import { Bounds } from "./geometry.js" */
/** @import { Box } from "./mercator.js" */
import { batch, computed, effect, signal } from "../preact.js";
import { sessionSignal } from "../ui/browser.js";
import { boundsOf } from "./geometry.js";
import { grown, holds, pointOf, scaleAt, xOf, yOf } from "./mercator.js";
import { isCovered } from "./room.js";

/** Pixels that a fitted area leaves for the bar along the top, for the legend, and at an edge. */
const CLEAR = { top: 62, legend: 180, edge: 18 };
const ZOOM = { least: 2, mostFitted: 13, most: 16 };
/** A pause in the wheel's turning or a pinch, after which the map is painted afresh. */
const REST_MS = 150;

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
  const zooming = signal(false);
  /** The place that was last clicked or looked at. */
  const spot = signal(/** @type {Point | null} */ (null));
  let resting = 0;

  function fit() {
    moved.value = null;
  }
  effect(() => {
    if (drawn.value && drawn.value.market !== moved.peek()?.market) fit();
  });

  /** @param {Position} to */
  function moveTo({ longitude, latitude, zoom }) {
    const held = {
      longitude: clamped(longitude, -200, 200),
      latitude: clamped(latitude, -85, 85),
      zoom: clamped(zoom, ZOOM.least, ZOOM.most),
    };
    moved.value = { market: drawn.value?.market, position: held };
  }
  /** @param {Point} point */
  function lookAt({ lon, lat }, zoom = position.value.zoom) {
    spot.value = { lon, lat };
    moveTo({ longitude: lon, latitude: lat, zoom });
  }
  /**
   * Bring the place at one pixel to another, and zoom about it.
   * @param {number[]} from @param {number[]} to @param {number} steps
   */
  function carry([x, y], to, steps) {
    const zoom = clamped(position.value.zoom + steps, ZOOM.least, ZOOM.most);
    moveTo(placed(projection.value.inWorld([x, y, x, y]), to, zoom, size.value));
  }

  return {
    size,
    moved,
    position,
    projection,
    /** Whether a hand is changing the zoom. */
    zooming,
    spot,
    fit,
    moveTo,
    lookAt,
    carry,
    /** `carry`, as one step of a gesture. @type {typeof carry} */
    drag: (from, to, steps) =>
      batch(() => {
        carry(from, to, steps);
        if (!steps) return;
        zooming.value = true;
        clearTimeout(resting);
        resting = setTimeout(() => {
          zooming.value = false;
        }, REST_MS);
      }),
    /** @param {number} steps */
    zoomBy: (steps) => moveTo({ ...position.value, zoom: position.value.zoom + steps }),
    /** Pan to a point only if it is out of sight or covered. @param {Point} point */
    reveal(point) {
      const { inSight, pixelOf } = projection.value;
      if (!inSight(point, -16) || isCovered(pixelOf(point))) lookAt(point);
    },
    /**
     * Close in on an area, unless it is all in sight and large enough to read.
     * @param {Bounds} bounds
     */
    closeIn(bounds) {
      const [west, south, east, north] = bounds;
      const { inSight } = projection.value;
      const whole = inSight({ lon: west, lat: south }) && inSight({ lon: east, lat: north });
      const wanted = showing(bounds, size.value);
      if (!whole || wanted.zoom - position.value.zoom >= 1) moveTo(wanted);
    },
  };
}

/** @param {number} value @param {number} least @param {number} most */
const clamped = (value, least, most) => Math.min(most, Math.max(least, value));

/** @param {Market | null} market @param {Size} size @returns {Position} */
function fitted(market, size) {
  if (!market) return { longitude: 0, latitude: 0, zoom: ZOOM.least };
  return showing(market.frame ?? boundsOf(market), size);
}

/**
 * The position that shows all of an area below the bar and, where there is room, beside the legend.
 * @param {number[]} bounds @param {Size} size @returns {Position}
 */
function showing([west, south, east, north], size) {
  const [left, top, right, bottom] = [xOf(west), yOf(north), xOf(east), yOf(south)];
  const height = Math.max(size.height - CLEAR.top - CLEAR.edge, 50);
  /** @param {number} from the first pixel that it may take */
  function fittedFrom(from) {
    const width = Math.max(size.width - from - CLEAR.edge, 50);
    const scale = Math.min(width / (right - left), height / (bottom - top));
    const zoom = Math.min(Math.log2(scale / scaleAt(0)), ZOOM.mostFitted);
    const middle = [(left + right) / 2, (top + bottom) / 2];
    return placed(middle, [from + width / 2, CLEAR.top + height / 2], zoom, size);
  }
  const whole = fittedFrom(CLEAR.edge);
  const [edge] = projectionOf(whole, size).pixelOf({ lon: west, lat: south });
  return edge >= CLEAR.legend || size.width <= 2.6 * CLEAR.legend
    ? whole
    : fittedFrom(CLEAR.legend);
}

/**
 * The position that has a place of the world at a pixel.
 * @param {number[]} place @param {number[]} pixel @param {number} zoom @param {Size} size
 */
function placed([x, y], [atX, atY], zoom, { width, height }) {
  const scale = scaleAt(zoom);
  const { lon, lat } = pointOf(x + (width / 2 - atX) / scale, y + (height / 2 - atY) / scale);
  return { longitude: lon, latitude: lat, zoom };
}

/** Converts between places and the map's pixels. @param {Position} position @param {Size} size */
function projectionOf({ longitude, latitude, zoom }, { width, height }) {
  const scale = scaleAt(zoom);
  const [left, top] = [xOf(longitude) * scale - width / 2, yOf(latitude) * scale - height / 2];
  /** @type {Box} */
  const all = [0, 0, width, height];
  /** @param {Point} point @returns {number[]} */
  const pixelOf = ({ lon, lat }) => [xOf(lon) * scale - left, yOf(lat) * scale - top];
  return {
    ...{ scale, left, top, width, height, pixelOf },
    /** @param {number} x @param {number} y */
    pointAt: (x, y) => pointOf((left + x) / scale, (top + y) / scale),
    /** @param {Point} point @param {number} [margin] how many pixels beyond the edge still count */
    inSight: (point, margin = 0) => holds(grown(all, margin), pixelOf(point)),
    /** A box of pixels, by default all in sight, in Mercator's units. */
    inWorld: (box = all) =>
      /** @type {Box} */ (box.map((pixel, at) => (pixel + (at % 2 ? top : left)) / scale)),
  };
}
