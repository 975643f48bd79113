/** Stores, centers, picks and names. They are elements over the canvas, so keys can reach them. */

/** @import { Market, NewStore, Point } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { currentPlan, outcome } from "../state/data.js";
import { state } from "../state/store.js";
import { h } from "../ui/dom.js";
import { letter, money, proposedName, signedMoney, titled, zoneName } from "../ui/format.js";
import { camera, inSight, projection, reveal } from "./camera.js";
import { dragging } from "./drag.js";

/** More names than this only hide the zones. */
const MOST_LABELS = 60;
/** From this zoom there is room to name centers and proposed stores too. */
const CLOSE_UP = 9;

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {number[]} pixel */
const at = ([x, y]) => ({ translate: `${x.toFixed(1)}px ${y.toFixed(1)}px` });

/** @param {Market} market @returns {Child} */
export function markers(market) {
  const { pixelOf } = projection();
  const sales = new Map(outcome.value?.stores.map(({ id, revenue }) => [id, money(revenue)]));
  /** @type {(kind: string, point: Point, title: string, text?: number) => Child} */
  const pin = (kind, point, title, text) =>
    inSight(pixelOf(point), 20) &&
    h(`span.badge.${kind}`, { role: "img", title, style: at(pixelOf(point)) }, text);
  return [
    market.centers.map((center) => pin("center", center, `Center: ${center.name || center.id}`)),
    market.stores.map((store) => {
      const name = store.name || store.id;
      return state.view.remove.includes(store.id)
        ? pin("existing.closed", store, `${name}: closed`)
        : pin("existing", store, `${name}: ${sales.get(store.id) ?? "…"} a year`);
    }),
    currentPlan()?.picks.map((pick, index) => {
      const gain = `${titled(pick.type)}, ${signedMoney(pick.gain)} a year`;
      return pin("pick", pick, `Pick ${index + 1}, ${zoneName(pick)}: ${gain}`, index + 1);
    }),
    // In a box of their own: one that was moved among its siblings would lose the pointer.
    h(
      "div.movable",
      {},
      ...state.view.add.map((store, index) => proposed(store, index, pixelOf(store))),
    ),
  ];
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

/**
 * As many names as fit without covering a marker or one another: ours first, then the largest
 * places.
 * @param {Market} market @returns {Child}
 */
export function labels(market) {
  const { pixelOf } = projection();
  const { add, remove } = state.view;
  const pinned = [...market.stores, ...market.centers, ...add, ...(currentPlan()?.picks ?? [])];
  /** @type {Box[]} */
  const taken = pinned
    .map(pixelOf)
    .filter((pixel) => inSight(pixel, 0))
    .map(([x, y]) => ({ x, y, width: 18, height: 18 }));
  /** @type {Child[]} */
  const shown = [];
  /** @type {(kind: string, point: Point, name: string, offsets: number[], gap: number) => void} */
  const place = (kind, point, name, offsets, gap) => {
    const [x, y] = pixelOf(point);
    if (shown.length >= MOST_LABELS || !inSight([x, y], -12)) return;
    const width = Math.min(name.length * 6.2, 160) + gap;
    const box = offsets
      .map((offset) => ({ x, y: y + offset, width, height: 12 + gap / 2 }))
      .find((box) => !taken.some((other) => overlap(box, other)));
    if (!box) return;
    taken.push(box);
    shown.push(h("span", { class: kind, style: at([box.x, box.y]) }, name));
  };
  for (const store of market.stores) {
    place(
      remove.includes(store.id) ? "place" : "ours",
      store,
      store.name || store.id,
      [17, -17],
      6,
    );
  }
  if (camera.zoom >= CLOSE_UP) {
    for (const store of add) if (store.name) place("ours", store, store.name, [21, -21], 6);
    for (const center of market.centers) place("ours", center, center.name, [19, -19], 6);
  }
  for (const one of market.places) place("place", one, one.name, [0, -10, 10], 22);
  return shown;
}

/** @param {Box} one @param {Box} other */
function overlap(one, other) {
  return (
    Math.abs(one.x - other.x) * 2 < one.width + other.width &&
    Math.abs(one.y - other.y) * 2 < one.height + other.height
  );
}
