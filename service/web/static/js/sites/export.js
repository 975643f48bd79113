/** The ranked sites, as the exported map lists them. */

/** @import { Market } from "../api/types.js" */
import { count, money } from "../ui/format.js";
import { listedSites, ranking } from "./data.js";
import { kindOf, MEASURES, openAs, ownCaveats } from "./panel.js";

/** @param {Market} here */
export function sitePins(here) {
  const by = ranking.value?.ranked_by;
  const written = by === "net_new_index" ? count : money;
  return listedSites().map((site) => ({
    number: site.rank,
    name: site.name,
    lon: site.lon,
    lat: site.lat,
    detail: [openAs(here, site), kindOf(here, site)].filter(Boolean).join(" · "),
    figure: by && written(site[by] ?? 0),
    figure_is: by && MEASURES[by].toLowerCase(),
  }));
}

export function siteNotes() {
  if (!ranking.value || !listedSites().length) return [];
  const { caveats } = ranking.value;
  const unranked = caveats.flatMap(({ code, message }) => (code === "cannot_rank" ? message : []));
  return [...unranked, "Each site is judged as if it alone opened.", ...ownCaveats(ranking.value)];
}
