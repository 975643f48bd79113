/** OpenFreeMap's roads and water. The map is whole without them, so a failure says nothing. */

import { findBasemap } from "/static/maps/basemap.js";
import { changed } from "../state/store.js";

const KEY = "candy-streets";

/** @type {Awaited<ReturnType<typeof findBasemap>> | null} */
let source = null;
let asked = false;

export const wantsStreets = () => localStorage.getItem(KEY) !== "off";

/** @param {boolean} on */
export function showStreets(on) {
  localStorage.setItem(KEY, on ? "on" : "off");
  asked = source !== null;
  changed();
}

/** Where the tiles are, if they are wanted and can be had. */
export function streets() {
  if (!wantsStreets()) return null;
  if (!asked && navigator.onLine) lookUp();
  return source;
}

async function lookUp() {
  asked = true;
  source = await findBasemap().catch(() => null);
  changed();
}
