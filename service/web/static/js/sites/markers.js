/** The ranked sites on the map. */

import { inSight, projection } from "../map/camera.js";
import { at } from "../map/markers.js";
import { h } from "../ui/dom.js";
import { list, MOST_SHOWN, rankedSites, siteName, toggleSite } from "./data.js";

const SHORTLIST = 5;

export const sitesOnMap = () => rankedSites().slice(0, MOST_SHOWN);

/** The list is the way in by keyboard, so these are for the pointer alone. */
export function siteMarkers() {
  const { pixelOf } = projection();
  const pins = sitesOnMap().map((site, index) => {
    const looks = [index >= SHORTLIST && "lower", list.open === site.id && "chosen"];
    const props = {
      key: site.id,
      role: "img",
      class: looks.filter(Boolean).join(" "),
      title: `Site ${index + 1}, ${siteName(site)}`,
      style: at(pixelOf(site)),
      onclick: () => toggleSite(site),
    };
    return inSight(pixelOf(site), 20) && h("span.badge.site", props, index + 1);
  });
  return pins.reverse(); // the best on top
}
