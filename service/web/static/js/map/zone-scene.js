/** The planning map: zones coloured by a layer, with our stores over them. */

/** @import { Shape } from "../api/types.js" */
/** @import { Scene } from "./scene.js" */
import { zoneCard } from "../panels/zone-card.js";
import { siteMarkers, sitesOnMap } from "../sites/markers.js";
import { areas, currentPlan, layers, market } from "../state/data.js";
import { commit, state } from "../state/store.js";
import { segmentName, zoneName } from "../ui/format.js";
import { colouring } from "./colours.js";
import { markers, proposedMarkers } from "./markers.js";

/** @returns {Scene | null} */
export function zoneScene() {
  const here = market.value;
  if (!here) return null;
  const { add, remove, competitors, selected } = state.view;
  const [colours, picks] = [colouring(), currentPlan()?.picks ?? []];
  const sites = sitesOnMap();
  const segment = colours?.layer.id === "specialty" && layers.value?.segment;
  return {
    ground: here,
    colours,
    legend: colours && {
      unit: colours.layer.unit,
      title: segment ? segmentName(here, segment) : colours.layer.label,
    },
    keys: [
      ["existing", "Our store", here.stores.length > remove.length],
      ["existing closed", "Closed", remove.length],
      ["proposed", "Proposed", add.length],
      ["pick", "Plan's pick", picks.length],
      ["site", "Ranked site", sites.length],
      ["center", "Center", here.centers.length],
      ["competitor", "Competitor", competitors && here.competitors.length],
    ],
    selected,
    pick: (geoid) => commit({ selected: geoid }),
    describe: (index) => [
      zoneName(here.features[index].properties),
      colours?.scale.text(colours.totals[index]) ?? "",
    ],
    outlined: driveTimes(),
    occupied: [...here.centers, ...add, ...picks, ...sites],
    stores: here.stores,
    minor: [...add, ...here.centers],
    markers: () => [markers(here), siteMarkers(), proposedMarkers()],
    card: () => zoneCard(here),
  };
}

/** The largest first, so that the smaller lie on it. A store on the move has left its areas. */
function driveTimes() {
  const found = state.passing ? [] : (areas.fresh?.areas ?? []);
  /** @type {[string, Shape][]} */
  const shapes = found.flatMap(({ outline }, at) =>
    outline ? [[`area area-${at}`, outline]] : [],
  );
  return shapes.reverse();
}
