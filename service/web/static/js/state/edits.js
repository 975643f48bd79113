/** What a planner does to a scenario. */

/** @import { Market, NewStore, Plan, Point } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { scrollSoon } from "../ui/dom.js";
import { pickName } from "../ui/format.js";
import { arrange, commit, set, state } from "./store.js";
import { ASSUMPTIONS, assumptionsOf, BASELINE, blankView, tidyStore } from "./view.js";

/** To about a metre, which keeps links short. @param {Point} point */
export function rounded({ lon, lat }) {
  return { lon: Number(lon.toFixed(5)), lat: Number(lat.toFixed(5)) };
}

/** @param {string} market */
export function openMarket(market) {
  const { mode, competitors } = state.view;
  set({ placing: null });
  commit({ ...blankView(market), competitors, mode: mode === "specialty" ? "demand" : mode });
}

export function reset() {
  set({ placing: null });
  commit(BASELINE);
}

/** @param {string} type @param {Point} point */
export function addStore(type, point) {
  const { add } = state.view;
  commit({ add: [...add, { type, ...rounded(point) }] });
  set({ placing: null });
  editStore(add.length);
}

/** @param {number} index */
export function editStore(index) {
  set({ editing: index });
  arrange({ side: "stores" });
  scrollSoon("#proposed .open");
}

/** Open an existing store's row and show its trade areas, or put them away. @param {string} id */
export function chooseStore(id) {
  const store = state.editing === null && state.view.store === id ? null : id;
  set({ editing: null });
  commit({ store });
  arrange({ side: "stores" });
  scrollSoon("#existing .open");
}

/** @param {number} index @param {Partial<NewStore>} changes @returns {Partial<View>} */
export function withStore(index, changes) {
  return { add: state.view.add.map((one, at) => (at === index ? { ...one, ...changes } : one)) };
}

/**
 * No store changes demand, so moving one over a demand layer turns to a layer that shows it.
 * @param {number} index @param {Point} point @returns {Partial<View>}
 */
export function withStoreAt(index, point) {
  const { mode } = state.view;
  const still = mode === "demand" || mode === "specialty";
  return { ...withStore(index, rounded(point)), mode: still ? "share" : mode };
}

/** @param {number} index */
export function removeStore(index) {
  set({ editing: null });
  commit({ add: state.view.add.filter((_, at) => at !== index) });
}

/** @param {string} id of an existing store */
export function toggleClosed(id) {
  const { remove } = state.view;
  commit({ remove: remove.includes(id) ? remove.filter((one) => one !== id) : [...remove, id] });
}

/** The factor set on exactly this category or pattern. @param {string} dc @param {string} category */
export function factorOf(dc, category) {
  return state.view.scales
    .filter((scale) => scale.dc === dc && scale.category === category)
    .reduce((product, scale) => product * scale.factor, 1);
}

/** @param {string} dc @param {string} category @param {number} factor */
export function setFactor(dc, category, factor) {
  const others = state.view.scales.filter((one) => one.dc !== dc || one.category !== category);
  commit({ scales: factor === 1 ? others : [...others, { dc, category, factor }] });
}

/**
 * Only what differs from the market's own is kept, so the rest follow a fit that is saved later.
 * @param {Market} market @param {string} name @param {number} value @returns {Partial<View>}
 */
export function withAssumption({ defaults }, name, value) {
  const own = value === defaults[name];
  return { assumptions: assumptionsOf({ ...state.view.assumptions, [name]: own ? null : value }) };
}

/** @param {Market} market */
export function changedAssumptions({ defaults }) {
  const { assumptions } = state.view;
  return ASSUMPTIONS.filter((name) => (assumptions?.[name] ?? defaults[name]) !== defaults[name]);
}

/**
 * The proposed stores and a plan's, best first. A pick names no center, so it follows the nearest
 * if moved.
 * @param {Plan | null} plan @returns {NewStore[]}
 */
export function withPicks(plan) {
  const { add } = state.view;
  if (!plan) return add;
  const names = new Set(add.map(({ name }) => name));
  const first = plan.add.length - plan.picks.length;
  const picked = plan.picks.map((pick, at) => ({ pick, store: plan.add[first + at] }));
  picked.sort((one, other) => one.pick.rank - other.pick.rank);
  const stores = picked.map(({ pick, store }) => {
    let name = pickName(pick);
    for (let count = 2; names.has(name); count += 1) name = `${pickName(pick)} ${count}`;
    names.add(name);
    return tidyStore({ ...store, name, dc: null });
  });
  return [...add, ...stores];
}

/** @param {Plan} plan */
export function adopt(plan) {
  set({ editing: null });
  commit({ add: withPicks(plan), budget: null });
  arrange({ side: "stores" });
}
