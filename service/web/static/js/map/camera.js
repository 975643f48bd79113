/** Where the map looks. It survives a reload of the tab. */

/** @import { Ground, Point } from "../api/types.js" */
import { fitView } from "/static/maps/layers.js";
import { byId } from "../ui/dom.js";
import { boundsOf, isDot } from "./zones.js";

const KEY = "candy-camera";
/** Where there is room, the market is fitted beside the legend rather than under it. */
const LEGEND_WIDTH = 170;
export const ZOOM = { minZoom: 2, maxZoom: 16 };

/** The deck.gl that the page loads from the server. @type {any} */
export const gl = Reflect.get(globalThis, "deck");

/**
 * It is `fitted`, and follows the size of the map, until the user moves it.
 * @type {{market: string, fitted: boolean, longitude: number, latitude: number, zoom: number}}
 */
export const camera = {
  ...{ market: "", fitted: true, longitude: 0, latitude: 0, zoom: 2 },
  ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}"),
};

export const size = { width: 1, height: 1 };

/** @type {Ground | null} */
let framed = null;
let onMove = () => {};

/** @param {() => void} moved */
export function followCamera(moved) {
  onMove = moved;
  measure();
  new ResizeObserver(measure).observe(byId("surface"));
  addEventListener("pagehide", () => sessionStorage.setItem(KEY, JSON.stringify(camera)));
}

function measure() {
  const { clientWidth: width, clientHeight: height } = byId("surface");
  if (!width || !height) return;
  Object.assign(size, { width, height });
  if (camera.fitted) fit();
  onMove();
}

/** Look at a market, unless the camera is already somewhere in it. @param {Ground} ground */
export function frame(ground) {
  if (framed === ground) return;
  framed = ground;
  if (camera.fitted || camera.market !== ground.market) fit();
}

export function fit() {
  if (!framed) return;
  // `fitView` leaves a margin of its own. Outlines need less than that, and dots more.
  const margin = framed.features.every(isDot) ? -40 : 24;
  const bounds = boundsOf(framed);
  /** @param {number} width */
  const fitTo = (width) =>
    Object.assign(camera, fitView(bounds, width + margin, size.height + margin));
  fitTo(size.width);
  const [west] = projection().pixelOf({ lon: bounds[0], lat: bounds[1] });
  if (west < LEGEND_WIDTH + 10 && size.width > 2.7 * LEGEND_WIDTH) {
    fitTo(size.width - LEGEND_WIDTH);
    camera.longitude = projection().pointAt((size.width - LEGEND_WIDTH) / 2, 0).lon;
  }
  Object.assign(camera, { market: framed.market, fitted: true });
  onMove();
}

/** @param {{longitude: number, latitude: number, zoom: number}} to */
export function moveTo({ longitude, latitude, zoom }) {
  const held = Math.min(ZOOM.maxZoom, Math.max(ZOOM.minZoom, zoom));
  Object.assign(camera, { longitude, latitude, zoom: held, fitted: false });
  onMove();
}

/** @param {Point} point */
export function lookAt({ lon, lat }, zoom = camera.zoom) {
  moveTo({ longitude: lon, latitude: Math.max(-85, Math.min(85, lat)), zoom });
}

/** @param {number} steps */
export const zoomBy = (steps) => moveTo({ ...camera, zoom: camera.zoom + steps });

/**
 * Close in on an area, unless it is whole in sight and large enough to read.
 * @param {import("./zones.js").Bounds} bounds
 */
export function closeIn(bounds) {
  const [west, south, east, north] = bounds;
  const { pixelOf } = projection();
  const corners = [pixelOf({ lon: west, lat: south }), pixelOf({ lon: east, lat: north })];
  const wanted = fitView(bounds, size.width, size.height);
  const readable = wanted.zoom - camera.zoom < 1;
  if (!readable || !corners.every((corner) => inSight(corner, 0))) moveTo(wanted);
}

/** Pan to a point only if it is out of sight. @param {Point} point */
export function reveal(point) {
  if (!inSight(projection().pixelOf(point), -16)) lookAt(point);
}

/** @param {number[]} pixel @param {number} margin how far beyond the edge still counts */
export function inSight([x, y], margin) {
  return x > -margin && y > -margin && x < size.width + margin && y < size.height + margin;
}

/** Between places and the map's pixels, as the camera is now. */
export function projection() {
  const viewport = new gl.WebMercatorViewport({ ...camera, ...size });
  return {
    /** @param {Point} point @returns {number[]} */
    pixelOf: ({ lon, lat }) => viewport.project([lon, Math.max(-89, Math.min(89, lat))]),
    /** @param {number} x @param {number} y @returns {Point} */
    pointAt(x, y) {
      const [lon, lat] = viewport.unproject([x, y]);
      return { lon, lat };
    },
  };
}

/** Where on the map the pointer is. @param {MouseEvent} event @returns {[number, number]} */
export function pixelOfEvent({ clientX, clientY }) {
  const { left, top } = byId("surface").getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
