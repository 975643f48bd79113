/** Our centers and stores on the map. A proposed store moves by pointer or by arrow keys. */

/** @import { Market, NewStore, Result } from "../api/types.js" */
import { useApp, useMarket } from "../context.js";
import { useMovable } from "../map/movable.js";
import { Pin } from "../map/pin.js";
import { Pins } from "../map/pins.js";
import { letter, proposedName } from "../market/names.js";
import { showsActuals } from "../market/trust.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { classes, joined, shortDollars } from "../ui/format.js";
import { gapInWords } from "./track-record.js";

/** @typedef {Market["stores"][number]} Store */

export function StoreMarkers() {
  const [app, { centers, stores }] = [useApp(), useMarket()];
  const [now, closed] = [app.outcome.value, new Set(app.view.value.remove)];
  const sales = new Map(now?.stores.map((row) => [row.id, salesInWords(row, now)]));
  /** @param {Store} store @param {boolean} crowded */
  const kindOf = ({ id }, crowded) =>
    classes("existing", closed.has(id) ? "closed" : crowded && "small");
  /** @param {Store} store */
  function titleOf(store) {
    const about = closed.has(store.id)
      ? "closed"
      : joined([sales.get(store.id) ?? "… a year", gapInWords(store)], ", ");
    return `${store.name || store.id}: ${about}`;
  }
  return [
    centers.map(
      (center) =>
        html`<${Pin} kind="center" point=${center} title="Center: ${center.name || center.id}" />`,
    ),
    html`<${Pins} points=${stores} kindOf=${kindOf} titleOf=${titleOf}
      onPick=${(/** @type {Store} */ { id }) => app.stores.open(id)} />`,
  ];
}

/** @param {Result<"what_if">["stores"][number]} store @param {Result<"what_if">} outcome */
function salesInWords({ revenue, actual_sales: sold }, outcome) {
  if (!showsActuals(outcome)) return `${shortDollars(revenue)} a year`;
  return sold ? `sold ${shortDollars(sold)} in a year` : "no full year of sales";
}

export const ProposedMarkers = () =>
  html`<div class="movable">
    ${useApp().view.value.add.map(
      (store, index) => html`<${ProposedMarker} store=${store} index=${index} />`,
    )}
  </div>`;

/** @param {{store: NewStore, index: number}} props */
function ProposedMarker({ store, index }) {
  const { stores, editing, previewing, preview, commit, cancel } = useApp();
  const name = proposedName(store, index);
  const { props, letGo, isDragging } = useMovable(
    store,
    (to) => preview(stores.movedTo(index, to)),
    () => commit({}),
  );
  function abandon() {
    letGo();
    cancel();
  }
  function endKeys() {
    if (!isDragging() && previewing.value) commit({}, `move-${index}`);
  }
  const handlers = {
    ...props,
    onPointerCancel: abandon,
    onClick: () => stores.edit(index),
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      if (event.key === "Escape") abandon();
      else if (event.key === "Delete" || event.key === "Backspace") {
        abandon();
        stores.remove(index);
        focusSoon("#surface");
      } else props.onKeyDown(event);
    },
    onKeyUp: endKeys,
    onBlur: endKeys,
  };
  return html`<button
    id="marker-${index}" type="button"
    class=${classes("badge proposed", editing.value === index && "editing")}
    title="${name}: drag to move" ...${handlers}
    aria-label="${letter(index)}, ${name}. Arrow keys move it and Delete removes it."
  >${letter(index)}</button>`;
}
