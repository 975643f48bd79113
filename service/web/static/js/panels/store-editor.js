/** All that can be set on a proposed store, and where its sales come from. */

/** @import { Market, NewStore, StoreChange } from "../api/types.js" */
import { outcome } from "../state/data.js";
import { withStore } from "../state/edits.js";
import { commit, preview } from "../state/store.js";
import { amount, checkbox, facts, field, numberInput, select, slider } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { centerName, formatOf, proposedName, titled } from "../ui/format.js";
import { tradeAreas } from "./trade-areas.js";

/** @typedef {(changes: Partial<NewStore>) => void} Edit */

/** @param {Market} here @param {NewStore} store @param {number} index @param {StoreChange} [sold] */
export function storeEditor(here, store, index, sold) {
  /** @type {Edit} */
  const edit = (changes) => commit(withStore(index, changes));
  const format = formatOf(here, store.type);
  /** @type {[string, string][]} */
  const formats = here.formats.map(({ name }) => [name, titled(name)]);
  const name = h("input", {
    type: "text",
    maxlength: 200,
    placeholder: proposedName({ ...store, name: null }, index),
    value: store.name ?? "",
    onchange: (event) => edit({ name: event.target.value.trim() || null }),
  });
  const kind = select(format.name, formats, (type) => edit({ type, segments: [], size: null }));
  const lat = numberInput(store.lat, (lat) => edit({ lat }), { min: -85, max: 85 });
  const lon = numberInput(store.lon, (lon) => edit({ lon }), { min: -180, max: 180 });
  return h(
    "div.editor",
    {},
    field("Name", name),
    field("Format", kind),
    sizeChoice(index, store.size ?? format.size),
    field("Latitude", lat),
    field("Longitude", lon),
    field(
      "Cost to open, $",
      ownAmount(store.cost, format.cost, (cost) => edit({ cost })),
    ),
    field(
      "Rent a year, $",
      ownAmount(store.rent, format.rent, (rent) => edit({ rent })),
    ),
    here.centers.length > 0 && centerChoice(here, store, sold, edit),
    format.carries.includes("segments") && segmentChoice(here, store, sold, edit),
    sold && diversion(sold.id),
    sold && tradeAreas(sold.id),
  );
}

/**
 * Left blank, it is the format's.
 * @param {number | null | undefined} own @param {number} usual
 * @param {(amount: number | null) => void} take
 */
function ownAmount(own, usual, take) {
  const props = { min: 0, required: false, placeholder: usual, value: own ?? "" };
  return numberInput(usual, (amount) => take(Number.isNaN(amount) ? null : amount), props);
}

/** @param {number} index @param {number} now */
function sizeChoice(index, now) {
  /** @param {number} size */
  const sized = (size) => withStore(index, { size });
  const range = { min: 0.1, max: Math.max(4, now), step: 0.1, "aria-label": "Size" };
  const exact = { min: 0.01, max: 1000, "aria-label": "Exact size" };
  return h(
    "div.field.across",
    {},
    h("span", {}, "Size, where 1 is a usual store"),
    h(
      "div.slide",
      {},
      slider(
        now,
        (to) => preview(sized(to)),
        (to) => commit(sized(to), `size-${index}`),
        range,
      ),
      numberInput(now, (to) => commit(sized(to)), exact),
    ),
  );
}

/** @param {Market} here @param {NewStore} store @param {StoreChange | undefined} sold @param {Edit} edit */
function centerChoice(here, store, sold, edit) {
  const nearest = store.dc || !sold ? "Nearest" : `Nearest: ${centerName(here, sold.dc)}`;
  /** @type {[string, string][]} */
  const centers = here.centers.map(({ id }) => [id, centerName(here, id)]);
  const choice = select(store.dc ?? "", [["", nearest], ...centers], (dc) => edit({ dc }));
  return h("div.across", { key: "center" }, field("Supplied by", choice));
}

/** @param {Market} here @param {NewStore} store @param {StoreChange | undefined} sold @param {Edit} edit */
function segmentChoice(here, store, sold, edit) {
  const own = store.segments?.length ? store.segments : null;
  const carried = own ?? sold?.segments ?? [];
  return h(
    "fieldset.across",
    {},
    h("legend", {}, own ? "Carries" : "Carries those with the most demand in reach"),
    here.segments.map(({ id, label }) =>
      checkbox(label, carried.includes(id), (on) =>
        edit({ segments: on ? [...carried, id] : carried.filter((one) => one !== id) }),
      ),
    ),
  );
}

/** @param {string} id */
function diversion(id) {
  const from = outcome.value?.new_stores.find((store) => store.id === id);
  if (!from) return null;
  return h(
    "div.across",
    { key: "diversion" },
    h("h3", {}, "Its sales, before supply caps, come from"),
    facts([
      ["Our other stores", amount(from.from_our_stores, "from_our_stores")],
      ["Competitors", amount(from.from_competitors, "from_competitors")],
      ["Outside, or out of reach", amount(from.from_outside, "from_outside")],
    ]),
  );
}
