/** Our centers and stores on the map. A proposed store moves by pointer or by arrow keys. */

/** @import { Market, NewStore, Result } from "../api/types.js" */
import { useApp, useMarket } from "../context.js";
import { ARROWS, CLICK_TOLERANCE } from "../map/input.js";
import { Pin, styleAt } from "../map/pin.js";
import { Pins } from "../map/pins.js";
import { letter, proposedName } from "../market/names.js";
import { showsActuals } from "../market/trust.js";
import { html, useRef } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { classes, joined, shortDollars } from "../ui/format.js";
import { gapInWords } from "./track-record.js";

/** @typedef {Market["stores"][number]} Store */

const STEP = { plain: 6, shift: 30 };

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
  const { stores, map, editing, previewing, preview, commit, cancel } = useApp();
  const { pixelOf, pointAt } = map.camera.projection.value;
  const [name, [x, y]] = [proposedName(store, index), pixelOf(store)];
  /** Where the pointer and the store were when the drag began. */
  const drag = useRef(
    /** @type {{from: PointerEvent, x: number, y: number, moved: boolean} | null} */ (null),
  );

  function abandon() {
    drag.current = null;
    cancel();
  }
  function endKeys() {
    if (!drag.current && previewing.value) commit({}, `move-${index}`);
  }
  const handlers = {
    /** @param {PointerEvent & {target: HTMLElement}} event */
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.target.setPointerCapture(event.pointerId);
      drag.current = { from: event, x, y, moved: false };
    },
    /** @param {PointerEvent} event */
    onPointerMove({ clientX, clientY }) {
      const start = drag.current;
      if (!start) return;
      const [dx, dy] = [clientX - start.from.clientX, clientY - start.from.clientY];
      start.moved ||= Math.hypot(dx, dy) > CLICK_TOLERANCE;
      if (start.moved) preview(stores.movedTo(index, pointAt(start.x + dx, start.y + dy)));
    },
    onPointerUp() {
      if (drag.current?.moved) commit({});
      drag.current = null;
    },
    onPointerCancel: abandon,
    onClick: () => stores.edit(index),
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      const arrow = ARROWS[event.key];
      if (event.key === "Escape") abandon();
      else if (event.key === "Delete" || event.key === "Backspace") {
        abandon();
        stores.remove(index);
        focusSoon("#surface");
      } else if (arrow && !event.altKey) {
        event.preventDefault();
        const step = event.shiftKey ? STEP.shift : STEP.plain;
        const to = pointAt(x + arrow[0] * step, y + arrow[1] * step);
        preview(stores.movedTo(index, to));
        map.camera.reveal(to);
      }
    },
    onKeyUp: endKeys,
    onBlur: endKeys,
    /** @param {{target: HTMLElement}} event */
    onFocus: ({ target }) => target.matches(":focus-visible") && map.camera.reveal(store),
  };
  return html`<button
    id="marker-${index}" type="button"
    class=${classes("badge proposed", editing.value === index && "editing")}
    style=${styleAt([x, y])} title="${name}: drag to move" ...${handlers}
    aria-label="${letter(index)}, ${name}. Arrow keys move it and Delete removes it."
  >${letter(index)}</button>`;
}
