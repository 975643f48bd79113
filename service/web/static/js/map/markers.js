/** Stores, centers and picks. They are elements over the canvas, so keys can reach them. */

/** @import { Market, NewStore, Point } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { addedBy, bestFirst, measureOf, paybackOf } from "../panels/picks.js";
import { currentPlan, draft, outcome } from "../state/data.js";
import { state } from "../state/store.js";
import { h } from "../ui/dom.js";
import { letter, money, pickName, proposedName, titled } from "../ui/format.js";
import { inSight, projection, reveal } from "./camera.js";
import { dragging } from "./drag.js";

/** With more of our stores than this in sight, they are drawn small and go unnamed. */
export const CROWD = 40;

/** @param {number[]} pixel */
export const at = ([x, y]) => ({ translate: `${x.toFixed(1)}px ${y.toFixed(1)}px` });

/** @param {Market} market @returns {Child} */
export function markers(market) {
  const { pixelOf } = projection();
  const sales = new Map(outcome.value?.stores.map(({ id, revenue }) => [id, money(revenue)]));
  /** @type {(kind: string, point: Point, title: string, text?: number) => Child} */
  const pin = (kind, point, title, text) =>
    inSight(pixelOf(point), 20) &&
    h(`span.badge.${kind}`, { role: "img", title, style: at(pixelOf(point)) }, text);
  const plan = currentPlan();
  const crowded = market.stores.filter((store) => inSight(pixelOf(store), 0)).length > CROWD;
  const existing = crowded ? "existing.small" : "existing";
  return [
    market.centers.map((center) => pin("center", center, `Center: ${center.name || center.id}`)),
    market.stores.map((store) => {
      const name = store.name || store.id;
      return state.view.remove.includes(store.id)
        ? pin("existing.closed", store, `${name}: closed`)
        : pin(existing, store, `${name}: ${sales.get(store.id) ?? "…"} a year`);
    }),
    // The best on top.
    plan &&
      bestFirst(plan)
        .reverse()
        .map((pick) => {
          const about = [
            titled(pick.type),
            `${addedBy(plan, pick)} ${measureOf(plan)}`,
            paybackOf(pick),
          ];
          const title = `Pick ${pick.rank}, ${pickName(pick)}: ${about.filter(Boolean).join(", ")}`;
          const kind = ["pick", pick.never_pays_back && "unpaid", !draft.fresh && "stale"];
          return pin(kind.filter(Boolean).join("."), pick, title, pick.rank);
        }),
  ];
}

/** In a box of their own: one that was moved among its siblings would lose the pointer. */
export function proposedMarkers() {
  const { pixelOf } = projection();
  const pins = state.view.add.map((store, index) => proposed(store, index, pixelOf(store)));
  return h("div.movable", {}, pins);
}

/** @param {NewStore} store @param {number} index @param {number[]} pixel */
function proposed(store, index, pixel) {
  const name = proposedName(store, index);
  const props = {
    id: `marker-${index}`,
    type: "button",
    class: state.editing === index ? "editing" : null,
    style: at(pixel),
    title: `${name}: drag to move`,
    "aria-label": `${letter(index)}, ${name}. Arrow keys move it and Delete removes it.`,
    onfocus: (/** @type {any} */ event) => event.target.matches(":focus-visible") && reveal(store),
  };
  return h("button.badge.proposed", { ...props, ...dragging(index) }, letter(index));
}
