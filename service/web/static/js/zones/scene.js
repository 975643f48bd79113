/** The planning map: zones coloured by a layer, with our stores over them. */

/** @import { App } from "../app.js" */
/** @import { Scene } from "../map/panel.js" */
import { BORDER_KEY } from "/static/maps/layers.js";
import { segmentName, zoneName } from "../market/names.js";
import { PickMarkers } from "../plan/markers.js";
import { html } from "../preact.js";
import { SiteMarkers } from "../sites/markers.js";
import { ProposedMarkers, StoreMarkers } from "../stores/markers.js";
import { CompetitorMarkers } from "../stores/rivals.js";
import { ZoneCard } from "./card.js";

/** @param {App} app @returns {Scene | null} */
export function zoneScene({ market: { value: market }, view, commit, zones, stores, plan, sites }) {
  if (!market) return null;
  const { add, remove, competitors, selected } = view.value;
  const [colours, picks] = [zones.colours.value, plan.shown.value?.picks ?? []];
  const segment = colours?.layer.id === "specialty" && zones.layers.value?.segment;
  return {
    market,
    colours,
    legend: colours && {
      unit: colours.layer.unit,
      title: segment ? segmentName(market, segment) : colours.layer.label,
    },
    keys: [
      ["existing", "Our store", market.stores.length > remove.length],
      ["existing closed", "Closed", remove.length],
      ["proposed", "Proposed", add.length],
      ["pick", "Plan's pick", picks.length],
      ["site", "Ranked site", sites.unopened.value.length],
      ["center", "Center", market.centers.length],
      ["competitor", "Competitor", competitors && market.competitors.length],
      ["competitor coming", "New competitor", view.value.add_competitors.length],
      ["competitor gone", "Closed competitor", view.value.remove_competitors.length],
      ["area-border", BORDER_KEY, market.border],
    ],
    selected,
    onPick: (geoid) => commit({ selected: geoid }),
    describe: (index) => [
      zoneName(market.features[index].properties),
      colours?.scale.text(colours.totals[index]) ?? "",
    ],
    // The largest comes first, so that the smaller lie on it.
    outlined: stores.outlines.value
      .toReversed()
      .map(({ at, outline }) => [`area area-${at}`, outline]),
    occupied: [...market.centers, ...add, ...picks, ...sites.unopened.value],
    minor: [...add, ...market.centers],
    markers: html`<${StoreMarkers} /><${CompetitorMarkers} /><${PickMarkers} /><${SiteMarkers} />
      <${ProposedMarkers} />`,
    card: selected && html`<${ZoneCard} geoid=${selected} />`,
  };
}
