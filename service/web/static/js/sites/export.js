/** The ranked sites, as the exported map lists them. */

/** @import { Market } from "../api/types.js" */
import { count, money } from "../ui/format.js";
import { ranking, siteName } from "./data.js";
import { sitesOnMap } from "./markers.js";
import { kindOf, MEASURES, ownCaveats } from "./panel.js";

/** @param {Market} here */
export function sitePins(here) {
  const found = ranking.value;
  if (!found) return [];
  const written = found.unit === "index" ? count : money;
  return sitesOnMap().map((site, index) => ({
    number: index + 1,
    name: siteName(site),
    lon: site.lon,
    lat: site.lat,
    detail: kindOf(here, site),
    figure: written(site[found.ranked_by] ?? 0),
    figure_is: MEASURES[found.ranked_by].toLowerCase(),
  }));
}

export function siteNotes() {
  if (!ranking.value || !sitesOnMap().length) return [];
  return ["Each ranked site is judged as if it alone opened.", ...ownCaveats(ranking.value)];
}
