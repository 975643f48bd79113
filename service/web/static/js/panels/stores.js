/** On the right: our stores, open, closed and proposed. */

/** @import { Market, NewStore, Recaptured, Store, StoreChange } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
import { chosenStore, market, outcome } from "../state/data.js";
import { chooseStore, editStore, removeStore, toggleClosed } from "../state/edits.js";
import { redo, set, state, undo } from "../state/store.js";
import { amount, button, delta, facts, iconButton, staleIf } from "../ui/controls.js";
import { focusSoon, h } from "../ui/dom.js";
import { letter, proposedName, storeKind, titled } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { storeEditor } from "./store-editor.js";
import { tradeAreas } from "./trade-areas.js";

/** @type {Tab} */
export const storesTab = {
  id: "stores",
  label: () => "Stores",
  body: () => market.value && stores(market.value),
};

export function undoButtons() {
  return [
    iconButton("undo", "Undo", undo, { off: !state.undos.length, "data-repeats": true }),
    iconButton("redo", "Redo", redo, { off: !state.redos.length, "data-repeats": true }),
  ];
}

/** @param {Market} here */
function stores(here) {
  const { add } = state.view;
  const rows = outcome.value?.stores ?? [];
  const sales = new Map(rows.flatMap((row) => (row.status === "new" ? [] : [[row.id, row]])));
  // New stores come in the order of the list, which an earlier answer may count otherwise.
  const added = rows.filter(({ status }) => status === "new");
  const sold = added.length === add.length ? added : [];
  const ideas = add.map((store, index) => proposed(here, store, index, sold[index]));
  const chain = here.stores.map((store) => existing(here, store, sales.get(store.id)));
  return [
    h("div.adders", { role: "group", "aria-label": "Add a store" }, here.formats.map(adder)),
    h(
      "div.scroll",
      {},
      add.length > 0 && section("Proposed", ideas),
      section("Existing", chain),
      !add.length &&
        h(
          "p.hint.aside",
          {},
          "To try a site, choose a format above and click the map. Click a store for its drive times.",
        ),
    ),
  ];
}

/** @param {string} title @param {import("../ui/dom.js").Child[]} rows */
function section(title, rows) {
  return h(
    "div",
    { id: title.toLowerCase() },
    h("div.list-head", {}, h("h2", {}, title, h("span.count", {}, rows.length)), "Revenue a year"),
    h("ul.rows", {}, rows),
  );
}

/** @param {{name: string}} format */
function adder({ name }) {
  const pressed = state.placing === name;
  const press = () => {
    set({ placing: pressed ? null : name });
    if (!pressed) focusSoon("#surface");
  };
  const label = [icon("plus"), `Add ${titled(name).toLowerCase()}`];
  return button(label, press, { "aria-pressed": pressed });
}

/** @param {StoreChange | undefined} sold */
function figures(sold) {
  const change = sold?.status !== "new" && sold && delta(sold.change, "change");
  return h(
    "span.figures",
    { class: staleIf(outcome) },
    sold && amount(sold.revenue, "revenue"),
    change,
  );
}

/** @param {string} name @param {string} kind */
function naming(name, kind) {
  return h(
    "span.naming",
    {},
    h("span.name", { title: name }, name),
    h("span.hint", { title: kind }, kind),
  );
}

/** @param {Market} here @param {Store} store @param {StoreChange | undefined} sold */
function existing(here, store, sold) {
  const closed = state.view.remove.includes(store.id);
  const [name, verb] = [store.name || store.id, closed ? "Reopen" : "Close"];
  const open = !closed && chosenStore() === store.id;
  const label = [
    h("span.badge.existing"),
    naming(name, closed ? "Closed" : storeKind(here, store)),
  ];
  const choose = { type: "button", "aria-expanded": open, onclick: () => chooseStore(store.id) };
  return h(
    "li",
    { key: store.id, "data-store": store.id, class: closed ? "closed" : open ? "open" : null },
    h(
      "div.row",
      {},
      closed ? h("span.opener", {}, label) : h("button.opener", choose, label),
      figures(sold),
      button(verb, () => toggleClosed(store.id), {
        class: "small row-action",
        "aria-label": `${verb} ${name}`,
      }),
    ),
    open && h("div.editor", {}, tradeAreas(store.id)),
    closed && recapture(store.id),
  );
}

/** @param {string} id of a closed store */
function recapture(id) {
  const gone = outcome.value?.closed_stores.find((store) => store.id === id);
  if (!gone) return null;
  /** @type {[string, Recaptured][]} */
  const parts = [
    ["Our other stores", "to_our_stores"],
    ["Proposed stores", "to_new_stores"],
    ["Competitors", "to_competitors"],
    ["Outside, or out of reach", "to_outside"],
  ];
  const shown = parts.filter(([, key]) => key !== "to_new_stores" || gone[key] > 0);
  return h(
    "div.editor",
    { class: staleIf(outcome) },
    h(
      "div.across",
      {},
      h("h3", {}, "Its sales, before supply caps, go to"),
      facts(shown.map(([label, key]) => [label, amount(gone[key], key)])),
    ),
  );
}

/** @param {Market} here @param {NewStore} store @param {number} index @param {StoreChange} [sold] */
function proposed(here, store, index, sold) {
  const [name, open] = [proposedName(store, index), state.editing === index];
  const edit = () => (open ? set({ editing: null }) : editStore(index));
  const remove = () => {
    removeStore(index);
    focusSoon("#tab-stores");
  };
  return h(
    "li",
    { "data-store": sold?.id, class: open ? "open" : null },
    h(
      "div.row",
      {},
      h("span.badge.proposed", {}, letter(index)),
      naming(name, storeKind(here, sold ?? store)),
      figures(sold),
      h(
        "span.row-action",
        {},
        iconButton("edit", `Edit ${name}`, edit, { "aria-expanded": open }),
        iconButton("close", `Remove ${name}`, remove),
      ),
    ),
    open && storeEditor(here, store, index, sold),
  );
}
