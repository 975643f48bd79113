/** What the map keeps whichever view it shows: the camera, and the street map. */

/** @import { Market } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { Marked } from "./pins.js" */
import { findBasemap } from "/static/maps/basemap.js";
import { computed, effect, signal } from "../preact.js";
import { createCamera } from "./camera.js";
import { Streets } from "./streets.js";

/** @param {Core} core @param {{value: Market | null}} cells the market, with cells for its areas */
export function createMap({ market, isScreening, consent }, cells) {
  const online = signal(navigator.onLine);
  for (const type of ["online", "offline"]) {
    addEventListener(type, () => {
      online.value = navigator.onLine;
    });
  }
  const allowed = computed(() => consent.allows("streets"));
  const basemap = signal(/** @type {Streets | null} */ (null));
  // The map is complete without OpenFreeMap's roads and water, so a failure says nothing.
  async function lookUp() {
    basemap.value = await findBasemap().then(
      (source) => new Streets(source),
      () => null,
    );
  }
  effect(() => {
    if (allowed.value && online.value && !basemap.peek()) lookUp();
  });
  return {
    online,
    /** The streets, if the user allows them and they can be had. */
    streets: computed(() => (allowed.value ? basemap.value : null)),
    /** The lists of markers that are painted as dots just now. @type {Set<Marked<any>>} */
    dotted: new Set(),
    camera: createCamera(computed(() => (isScreening.value ? cells : market).value)),
  };
}
