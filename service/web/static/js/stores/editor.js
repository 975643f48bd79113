/** All that can be set on a proposed store, and where its sales come from. */

/** @import { ApiError } from "../api/client.js" */
/** @import { NewStore } from "../api/types.js" */
/** @import { InputChange } from "../ui/controls.js" */
/** @import { Sales } from "./tab.js" */
import { call } from "../api/client.js";
import { useApp, useMarket } from "../context.js";
import { centerName, formatOf, proposedName } from "../market/names.js";
import { worded } from "../market/trust.js";
import { html, signal, useMemo } from "../preact.js";
import { Checkbox, Input, NumberInput, Select, Slider } from "../ui/controls.js";
import { Facts, partOf, Refusal } from "../ui/figures.js";
import { titled } from "../ui/format.js";
import { YearChoice } from "./change-editors.js";
import { DriveTimes } from "./drive-times.js";

/**
 * @typedef {{store: NewStore, sales?: Sales, edit: (changes: Partial<NewStore>) => void}} PartProps
 */

/** @param {{store: NewStore, index: number, sales?: Sales}} props */
export function StoreEditor({ store, index, sales }) {
  const [{ stores, commit }, market] = [useApp(), useMarket()];
  const format = formatOf(market, store.type);
  /** @type {PartProps["edit"]} */
  const edit = (changes) => commit(stores.edited(index, changes));
  /** @param {InputChange} event */
  const rename = ({ currentTarget }) => edit({ name: currentTarget.value.trim() || null });
  /** @param {string} type */
  function setFormat(type) {
    const segments = formatOf(market, type).carries.includes("segments") ? store.segments : [];
    edit({ type, segments });
  }
  /** @param {"cost" | "rent"} key */
  const bound = (key) => ({
    value: store[key] ?? "",
    onCommit: (/** @type {number} */ to) => edit({ [key]: Number.isNaN(to) ? null : to }),
  });
  const part = { store, sales, edit };
  // A cost or a rent that is left blank is the format's.
  return html`<div class="editor">
    <${Input} label="Name" type="text" maxlength="200" value=${store.name ?? ""} onChange=${rename}
      placeholder=${proposedName({ ...store, name: null }, index)} />
    <${Select} label="Format" value=${format.name} onChoose=${setFormat}
      options=${market.formats.map(({ name }) => [name, titled(name)])} />
    <${SizeChoice} index=${index} size=${store.size ?? format.size} />
    <${Position} key=${index} store=${store} index=${index} />
    <${NumberInput} label="Cost to open, $" min="0" required=${false} placeholder=${format.cost}
      ...${bound("cost")} />
    <${NumberInput} label="Rent a year, $" min="0" required=${false} placeholder=${format.rent}
      ...${bound("rent")} />
    <${YearChoice} label="Opens in" year=${store.year}
      onSet=${(/** @type {number | null} */ year) => edit({ year })} />
    ${market.centers.length > 0 && html`<${CenterChoice} ...${part} />`}
    ${format.carries.includes("segments") && html`<${SegmentChoice} ...${part} />`}
    ${sales && html`<${Diversion} id=${sales.id} /><${DriveTimes} store=${sales.id} />`}
  </div>`;
}

/**
 * A typed position is first tried on the server, so that a lost minus sign leaves the store in place.
 * @param {{store: NewStore, index: number}} props
 */
function Position({ store, index }) {
  const { stores, commit, view, map } = useApp();
  const refusal = useMemo(() => signal(""), [store.lat, store.lon]);
  /** @param {"lat" | "lon"} key */
  const bound = (key) => ({
    value: store[key],
    async onCommit(/** @type {number} */ to) {
      const [before, moved] = [view.value.add.length, { ...store, [key]: to }];
      const add = [{ lon: moved.lon, lat: moved.lat, name: proposedName(store, index) }];
      const error = await call("what_if", { market: view.value.market, add }).then(
        () => null,
        (/** @type {ApiError} */ cause) => cause,
      );
      refusal.value = error?.kind === "input" ? error.message : "";
      if (refusal.value || view.value.add.length !== before) return;
      commit(stores.edited(index, { [key]: to }));
      map.camera.reveal(moved);
    },
  });
  return html`
    <${NumberInput} label="Latitude" min="-85" max="85" ...${bound("lat")} />
    <${NumberInput} label="Longitude" min="-180" max="180" ...${bound("lon")} />
    ${refusal.value && html`<div class="across"><${Refusal}>${refusal.value}<//></div>`}`;
}

/** @param {{index: number, size: number}} props */
function SizeChoice({ index, size }) {
  const { stores, preview, commit } = useApp();
  const sized = (/** @type {number} */ to) => stores.edited(index, { size: to });
  return html`<div class="field across">
    <span>Size, where 1 is a usual store</span>
    <div class="slide">
      <${Slider} aria-label="Size" value=${size} min="0.1" max=${Math.max(4, size)} step="0.1"
        onSlide=${(/** @type {number} */ to) => preview(sized(to))}
        onCommit=${(/** @type {number} */ to) => commit(sized(to), `size-${index}`)} />
      <${NumberInput} aria-label="Exact size" value=${size} min="0.01" max="1000"
        onCommit=${(/** @type {number} */ to) => commit(sized(to))} />
    </div>
  </div>`;
}

/** @param {PartProps} props */
function CenterChoice({ store, sales, edit }) {
  const market = useMarket();
  const nearest = store.dc || !sales ? "Nearest" : `Nearest: ${centerName(market, sales.dc)}`;
  const options = [["", nearest], ...market.centers.map(({ id }) => [id, centerName(market, id)])];
  const choose = (/** @type {string} */ dc) => edit({ dc });
  return html`<div class="across">
    <${Select} label="Supplied by" value=${store.dc ?? ""} options=${options} onChoose=${choose} />
  </div>`;
}

/** @param {PartProps} props */
function SegmentChoice({ store, sales, edit }) {
  const own = store.segments?.length ? store.segments : null;
  const carried = own ?? sales?.segments ?? [];
  const boxes = useMarket().segments.map(({ id, label }) => {
    const toggle = (/** @type {boolean} */ on) =>
      edit({ segments: on ? [...carried, id] : carried.filter((one) => one !== id) });
    // With none named, the server would choose them again.
    const last = carried.length === 1 && carried[0] === id;
    return html`<${Checkbox} checked=${carried.includes(id)} onToggle=${toggle} disabled=${last}>
      ${label}${last && html`<span class="hint">It carries at least one</span>`}
    <//>`;
  });
  return html`<fieldset class="across">
    <legend>${own ? "Carries" : "Carries those with the most demand in reach"}</legend>
    ${boxes}
  </fieldset>`;
}

/** @param {{id: string}} props */
function Diversion({ id }) {
  const outcome = useApp().outcome.value;
  const from = outcome?.new_stores.find((store) => store.id === id);
  if (!from) return null;
  const part = partOf(outcome?.unit, from.captured);
  const rows = [
    ["Our other stores", part(from.from_our_stores, "from_our_stores")],
    ["Competitors", part(from.from_competitors, "from_competitors")],
    ["Outside, or out of reach", part(from.from_outside, "from_outside")],
  ];
  return html`<div class="across">
    <h3>Its ${worded(outcome, "sales")}, before supply caps, come from</h3><${Facts} rows=${rows} />
  </div>`;
}
