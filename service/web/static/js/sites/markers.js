/** The ranked sites on the map. */

import { inSight, projection } from "../map/camera.js";
import { at } from "../map/markers.js";
import { h } from "../ui/dom.js";
import { list, listedSites, toggleSite } from "./data.js";

const SHORTLIST = 5;

/** A site that is open has a store's marker already. */
export const sitesOnMap = () => listedSites().filter(({ open }) => !open);

/** The list is the way in by keyboard, so these are for the pointer alone. */
export function siteMarkers() {
  const { pixelOf } = projection();
  const pins = sitesOnMap().map((site) => {
    const { rank } = site;
    const looks = [
      (rank === null || rank > SHORTLIST) && "lower",
      list.open === site.id && "chosen",
    ];
    const props = {
      key: site.id,
      role: "img",
      class: looks.filter(Boolean).join(" "),
      title: rank === null ? site.name : `Site ${rank}, ${site.name}`,
      style: at(pixelOf(site)),
      onclick: () => toggleSite(site),
    };
    return inSight(pixelOf(site), 20) && h("span.badge.site", props, rank);
  });
  return pins.reverse(); // the best on top
}
