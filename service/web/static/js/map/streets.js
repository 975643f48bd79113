/** OpenFreeMap's roads and water. The map is whole without them, so a failure says nothing. */

import { findBasemap } from "/static/maps/basemap.js";
import { allows } from "../state/consent.js";
import { changed } from "../state/store.js";

/** @type {Awaited<ReturnType<typeof findBasemap>> | null} */
let source = null;
let sought = false;

/** Where the tiles are, if the user allows them and they can be had. */
export function streets() {
  if (!allows("streets")) {
    sought = source !== null; // so that turning them on again tries again
    return null;
  }
  if (!sought && navigator.onLine) lookUp();
  return source;
}

async function lookUp() {
  sought = true;
  source = await findBasemap().catch(() => null);
  changed();
}
