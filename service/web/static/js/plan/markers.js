import { useApp } from "../context.js";
import { Pin } from "../map/pin.js";
import { html } from "../preact.js";
import { classes, joined, titled } from "../ui/format.js";
import { addedBy, bestFirst, measureOf, neverPaysBack, paybackOf, pickName } from "./wording.js";

/** The plan's picks on the map, with the best on top. */
export function PickMarkers() {
  const { shown, quick } = useApp().plan;
  const plan = shown.value;
  if (!plan) return null;
  const pins = bestFirst(plan).map((pick) => {
    const about = [
      titled(pick.type),
      `${addedBy(plan, pick)} ${measureOf(plan)}`,
      paybackOf(plan, pick),
    ];
    const kind = classes("pick", neverPaysBack(plan, pick) && "unpaid", !quick.fresh && "stale");
    const title = `Pick ${pick.rank}, ${pickName(pick)}: ${joined(about, ", ")}`;
    return html`<${Pin} kind=${kind} point=${pick} title=${title}>${pick.rank}<//>`;
  });
  return pins.reverse();
}
