/** What the page asks of the server for the present state. Panels read the answers here. */

/** @import * as Api from "../api/types.js" */
import { ApiError, call, get } from "../api/client.js";
import { Feed } from "../api/feed.js";
import { changed, nextChange, state, watch } from "./store.js";
import { addedIds, argsOf } from "./view.js";

const RETRY_AFTER_MS = 3000;
/** The budget curve's points, as multiples of the plan's budget. */
const CURVE = [0.25, 0.5, 0.75, 1, 1.5, 2];

/** @type {{feed: Feed<any>, question: () => object | null, live: boolean, inline: boolean}[]} */
const all = [];

/**
 * @template T
 * @param {string | ((args: any, signal: AbortSignal) => Promise<T>)} source or an operation's name
 * @param {() => object | null} question
 * @param {{live?: boolean, inline?: boolean}} [options] a live feed follows every step of a drag;
 *   an inline one's panel shows the server's refusals itself
 * @returns {Feed<T>}
 */
export function feed(source, question, { live = false, inline = false } = {}) {
  const made = new Feed(
    typeof source === "string" ? (args, signal) => call(source, args, signal) : source,
    changed,
  );
  all.push({ feed: made, question, live, inline });
  return made;
}

/** @type {Feed<Api.Markets>} */
export const markets = feed(
  (_, signal) => get("markets", {}, signal),
  () => ({}),
);

/** @type {Feed<Api.LoadedView>} */
export const link = feed("load_view", () => (state.link ? { link: state.link } : null));

/** @param {string} operation */
export const offers = (operation) => markets.value?.operations.includes(operation) ?? false;

/** All that no scenario changes, so the geometry is sent once. @type {Feed<Api.Market>} */
export const market = feed(
  async (args, signal) => {
    const [description, zones, landmarks] = await Promise.all([
      call("describe_market", args, signal),
      get("zones", args, signal),
      get("landmarks", args, signal),
    ]);
    if (zones.build !== description.build || landmarks.build !== description.build) {
      throw new ApiError("busy", "The market is being rebuilt.");
    }
    return { ...description, ...landmarks, features: zones.features };
  },
  () => (state.view.market ? { market: state.view.market } : null),
);

/** Whether the map's shapes are on their way. */
export const isOpening = () => !state.view.market || market.busy;

/** A market with no demand model has only the screening view. */
export const isScreening = () => state.view.screen !== null || market.value?.can_plan === false;

/** The scenario's arguments and `more`, once there is a market to plan. @param {object} [more] */
export const scenario = (more) =>
  market.value && !isScreening() ? { ...argsOf(state.view), ...more } : null;

/** @type {Feed<Api.WhatIf>} */
export const outcome = feed("what_if", scenario, { live: true });

/** @type {Feed<Api.ZoneLayers>} */
export const layers = feed("layers", () => scenario({ segment: state.view.segment }), {
  live: true,
});

/** @type {Feed<Api.Tract>} */
export const tract = feed("get_tract", () =>
  state.view.selected ? scenario({ geoid: state.view.selected }) : null,
);

/** The store whose row is open: the one being edited, or else the chosen one. */
export function chosenStore() {
  const { add, store, remove } = state.view;
  if (state.editing !== null) return market.value && addedIds(market.value, add)[state.editing];
  return store !== null && !remove.includes(store) ? store : null;
}

/** @type {Feed<Api.DriveTimes>} */
export const areas = feed(
  "drive_time_areas",
  () => (chosenStore() === null ? null : scenario({ store: chosenStore() })),
  { inline: true },
);

/** @param {string} tab */
function onShow(tab) {
  const { focus, tray } = state.layout;
  return focus === "tables" || (focus === "normal" && tray === tab);
}

/** @type {Feed<Api.CapacityValue>} */
export const worth = feed("capacity_value", () =>
  onShow("supply") && market.value?.centers.length ? scenario() : null,
);

/** @type {Feed<Api.Orders>} */
export const orders = feed("forecast_orders", () =>
  onShow("forecast") ? scenario(state.layout.forecast) : null,
);

/** @type {Feed<Api.Plan>} */
export const draft = feed("find_sites", () => {
  const { budget, objective } = state.view;
  return budget === null ? null : scenario({ budget, objective, effort: "quick" });
});

/** Asked only after the draft, which it would slow. @type {Feed<Api.Plan>} */
export const proven = feed("find_sites", () => draft.fresh && { ...draft.args, effort: "normal" });

/** @type {Feed<Api.BudgetCurve>} */
export const curve = feed("budget_curve", () => {
  const budget = draft.fresh?.budget;
  const { objective } = state.view;
  return budget ? scenario({ objective, budgets: CURVE.map((part) => part * budget) }) : null;
});

/** The best plan to hand for the budget. While it is redone for a new scenario, the last one. */
export function currentPlan() {
  const plan = proven.fresh ?? draft.value;
  const { budget, objective } = state.view;
  return plan?.budget === budget && plan.objective === objective ? plan : null;
}

/** Wait until these feeds answer the present state, or have failed. @param {Feed<any>[]} feeds */
export async function answered(feeds) {
  while (state.passing || [market, ...feeds].some(({ busy }) => busy)) await nextChange();
}

/** The plan for the present scenario, once it is final: never the one that it is replacing. */
export async function finalPlan() {
  await answered([draft, proven]);
  if (draft.error) throw draft.error;
  return currentPlan();
}

export const errors = () =>
  all.flatMap(({ feed: { error }, inline }) =>
    !error || (inline && error.kind === "input") ? [] : [error],
  );

export const isBusy = () => state.link !== null || all.some(({ feed }) => feed.busy);

export function retry() {
  for (const { feed } of all) if (feed.error && !feed.busy) feed.refresh();
  changed();
}

export function followState() {
  watch(askAll);
  setInterval(() => {
    if (errors().some(({ kind }) => kind === "offline" || kind === "busy")) retry();
  }, RETRY_AFTER_MS);
}

let shownMarket = "";
/** @type {string | undefined} */
let shownBuild;

/** Whether a feed's answers come from a build of the market on show. @param {Feed<any>} one */
const isOfBuild = (one) => one !== markets && one !== link && one !== market;

function askAll() {
  keepToOneBuild();
  // A dropped answer is not asked for again until we know which build to expect.
  const rereading = market.value && !market.fresh;
  for (const { feed, question, live } of all) {
    if (rereading && isOfBuild(feed) && !feed.value) continue;
    if (live || !state.passing) feed.ask(question(), state.passing);
  }
}

/**
 * The market may be rebuilt at any time. This runs before anything is drawn, and drops every answer
 * that is not from the build of `market`. Such an answer also has `market` read again.
 */
function keepToOneBuild() {
  if (shownMarket !== state.view.market) market.clear();
  const answers = all.map(({ feed }) => feed).filter(isOfBuild);
  const build = market.value?.build;
  if (shownMarket !== state.view.market || shownBuild !== build) {
    [shownMarket, shownBuild] = [state.view.market, build];
    for (const one of answers) one.clear();
  }
  const strays = answers.filter(({ value }) => value && value.build !== build);
  for (const one of strays) one.clear();
  if (strays.length && !market.busy) market.refresh();
}
