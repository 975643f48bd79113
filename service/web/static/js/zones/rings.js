/** @import { Core } from "../app.js" */
/** @import { createZones } from "./state.js" */

const NEAREST = 5;

/**
 * The ring report around the selected zone's point.
 * @param {Core} core @param {ReturnType<typeof createZones>} zones
 */
export const createRings = ({ feeds, scenario, shows }, { tract }) =>
  feeds.worded("site_profile", () => {
    const at = shows("demand") && tract.fresh?.profile;
    return at ? scenario({ lon: at.lon, lat: at.lat, limit: NEAREST }) : null;
  });
