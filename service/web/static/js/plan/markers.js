import { useApp, useMarket } from "../context.js";
import { Pin } from "../map/pin.js";
import { html } from "../preact.js";
import { classes, joined } from "../ui/format.js";
import { badgeOf } from "./decisions.js";
import { addedBy, decisionsOf, measureOf, paybackOf, yearOf } from "./wording.js";

const NAMES = { pick: "Pick", closure: "Closure", expansion: "Expansion" };

/** The plan's decisions on the map, with the best on top. Keys reach them through the list. */
export function PickMarkers() {
  const [{ shown, quick, openKey, open }, market] = [useApp().plan, useMarket()];
  const plan = shown.value;
  if (!plan) return null;
  const pins = decisionsOf(plan, market).map((one) => {
    const adds = addedBy(plan, one.of);
    const about = [
      one.does,
      yearOf(plan, one.of),
      adds && `${adds} ${measureOf(plan)}`,
      one.kind === "pick" && paybackOf(plan, one.of),
    ];
    const kind = classes(
      "decision",
      badgeOf(plan, one),
      one.kind === "pick" && one.of.required && "fixed",
      openKey.value === one.key && "chosen",
      !quick.fresh && "stale",
    );
    return (
      one.point &&
      html`<${Pin} key=${one.key} kind=${kind} point=${one.point} onClick=${() => open(one.key)}
        data-when=${plan.years.length > 1 ? `Y${one.of.year}` : null}
        title="${NAMES[one.kind]} ${one.number}, ${one.name}: ${joined(about, ", ")}">
        ${one.number}
      <//>`
    );
  });
  return pins.reverse();
}
