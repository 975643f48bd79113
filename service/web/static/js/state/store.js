/** The page's state, and the only ways to change it. */

/** @import { View } from "./view.js" */
import { blankView, same, workOf } from "./view.js";

const MOST_UNDOS = 200;
const LAYOUT = "candy-layout";

/**
 * How this tab is arranged. It survives a reload, but is no part of a link.
 * @typedef {object} Layout
 * @property {string} side the open tab on the right
 * @property {string} tray the open tab along the bottom
 * @property {"normal" | "map" | "tables"} focus what fills the window
 * @property {{weeks: number, start_week: number, outage_probability: number}} forecast
 */

/** @typedef {{title: string, lines?: string[]}} Notice */

export const state = {
  view: blankView(""),
  /** Whether `view` is a step of a drag, not yet in the address or among the undos. */
  passing: false,
  /** A hash that the server has yet to read. @type {string | null} */
  link: null,
  /** The format of the store that a click on the map adds. @type {string | null} */
  placing: null,
  /** The index in `view.add` of the store being edited. @type {number | null} */
  editing: null,
  /** @type {Notice | null} */
  notice: null,
  /** @type {Layout} */
  layout: {
    side: "stores",
    tray: "supply",
    focus: "normal",
    forecast: { weeks: 26, start_week: 36, outage_probability: 0.03 },
    ...JSON.parse(sessionStorage.getItem(LAYOUT) ?? "{}"),
  },
  /** @type {View[]} */
  undos: [],
  /** @type {View[]} */
  redos: [],
};

/** @type {(() => void)[]} */
const watchers = [];
/** @type {((view: View, replace: boolean) => void)[]} */
const recorders = [];
/** @type {((value: void) => void)[]} */
const waiters = [];
let settled = state.view;
/** @type {string | undefined} */
let lastRun;
let queued = false;

/** Call `watcher` after every change, in the order of watching. @param {() => void} watcher */
export const watch = (watcher) => watchers.push(watcher);

/** @param {(view: View, replace: boolean) => void} recorder hears each committed view */
export const onCommit = (recorder) => recorders.push(recorder);

/** Tell the watchers, once, however many changes one event makes. */
export function changed() {
  if (queued) return;
  queued = true;
  queueMicrotask(() => {
    queued = false;
    for (const watcher of watchers) watcher();
    for (const waiter of waiters.splice(0)) waiter();
  });
}

/** Resolves once the watchers have heard of the next change. @returns {Promise<void>} */
export const nextChange = () => new Promise((done) => waiters.push(done));

/** @param {Partial<Pick<typeof state, "link" | "placing" | "editing" | "notice">>} changes */
export function set(changes) {
  Object.assign(state, changes);
  changed();
}

/** @param {Partial<Layout>} changes */
export function arrange(changes) {
  state.layout = { ...state.layout, ...changes };
  sessionStorage.setItem(LAYOUT, JSON.stringify(state.layout));
  changed();
}

/** Show a step of a drag. `commit` or `cancel` ends it. @param {Partial<View>} changes */
export function preview(changes) {
  state.view = { ...state.view, ...changes };
  state.passing = true;
  changed();
}

export const cancel = () => settle(settled);

/**
 * Change the view, as one step of Back and, where the work changes, of Undo.
 * @param {Partial<View>} changes
 * @param {string} [run] names a control whose consecutive changes count as one step
 */
export function commit(changes, run) {
  const view = { ...state.view, ...changes };
  if (same(view, settled)) return cancel();
  const continued = run !== undefined && run === lastRun;
  if (!continued) remember(view);
  record(view, continued);
  lastRun = run;
}

/** Show a view that came from the address. Undo brings back what it replaced. @param {View} view */
export function arrive(view) {
  if (settled.market) remember(view);
  lastRun = undefined;
  set({ editing: null, placing: null });
  settle(view);
}

export const undo = () => travel(state.undos, state.redos);
export const redo = () => travel(state.redos, state.undos);

/** @param {View[]} from @param {View[]} to */
function travel(from, to) {
  const view = from.pop();
  if (!view) return;
  to.push(settled);
  lastRun = undefined;
  record(view.market === settled.market ? { ...settled, ...workOf(view) } : view, false);
}

/** @param {View} next */
function remember(next) {
  if (same(workOf(next), workOf(settled))) return;
  state.undos = [...state.undos, settled].slice(-MOST_UNDOS);
  state.redos = [];
}

/** @param {View} view @param {boolean} replace */
function record(view, replace) {
  settle(view);
  for (const recorder of recorders) recorder(view, replace);
}

/** @param {View} view */
function settle(view) {
  if (view.budget !== null && view.budget !== settled.budget) arrange({ side: "plan" });
  if (state.editing !== null && !view.add[state.editing]) state.editing = null;
  state.view = settled = view;
  state.passing = false;
  set({ link: null });
}
