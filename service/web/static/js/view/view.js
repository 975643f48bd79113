/** The view: all that a link holds. A view is never changed in place. */

/** @import { NewStore, Point, Result, ScenarioArgs } from "../api/types.js" */
/** @import { Rules } from "./rules.js" */

/**
 * @typedef {Required<Result<"load_view">["view"]>} Shown
 * @typedef {NonNullable<Shown["mode"]>} Mode
 * @typedef {NonNullable<Shown["screen"]>} CellLayer
 * @typedef {(typeof ASSUMPTIONS)[number]} Assumption
 * @typedef {Partial<Record<Assumption, number | null>>} Assumptions
 * @typedef {Required<ScenarioArgs>} Changes
 * @typedef {NonNullable<Result<"load_view">["terms"]>} Terms
 * @typedef {object} View
 * @property {string} market empty until the server has named one
 * @property {Assumptions | null} assumptions those that are set; the rest are the market's
 * @property {NewStore[]} add
 * @property {string[]} remove
 * @property {ScenarioArgs["capacity_scale"]} scales
 * @property {Changes["exits"]} exits the year or the cost of some of `remove`
 * @property {Changes["add_capacity"]} add_capacity
 * @property {Changes["add_competitors"]} add_competitors
 * @property {string[]} remove_competitors
 * @property {Terms | null} terms those of the cash flows that are set; the rest are the market's
 * @property {number | null} budget of the plan on show
 * @property {Rules | null} rules of the plan
 * @property {NonNullable<Shown["room"]> | null} room how whitespace is counted
 * @property {Mode} mode
 * @property {string | null} segment
 * @property {string | null} selected a zone's geoid
 * @property {boolean} competitors
 * @property {string | null} store the id of the existing store whose trade areas are on show
 * @property {NonNullable<Shown["objective"]>} objective of the plan
 * @property {CellLayer | null} screen the screening view's layer; null for the planning view
 * @property {Record<string, number> | null} weights the overlay's; null for the market's own
 * @property {string[]} like the cells to find look-alikes of
 * @property {string | null} cell the selected cell
 * @property {string | null} hot the field of the hot spots; null for the overlay
 * @property {boolean} unserved whether cells with a shop are left out of the list
 */

/** In the order of a link's `p`. */
export const ASSUMPTIONS = /** @type {const} */ ([
  "base_spend",
  "income_elasticity",
  "child_boost",
  "critical_mass",
  "specialty_affinity",
  "beta",
  "alpha",
  "max_km",
  "outside_option",
  "substitution",
]);

/** The years in which a decision can fall. */
export const YEARS = Array.from({ length: 10 }, (_, at) => at + 1);

/** Lists that have one name in a view, in a link and as an argument. */
export const LISTS = /** @type {const} */ ([
  "exits",
  "add_capacity",
  "add_competitors",
  "remove_competitors",
]);

/** @typedef {"assumptions" | "add" | "remove" | "scales" | "terms" | (typeof LISTS)[number]} Part */
/** @type {Pick<View, Part | "budget" | "objective" | "rules" | "room" | "weights" | "like">} */
export const BASELINE = {
  assumptions: null,
  add: [],
  remove: [],
  scales: [],
  exits: [],
  add_capacity: [],
  add_competitors: [],
  remove_competitors: [],
  terms: null,
  budget: null,
  objective: "calendar_revenue",
  rules: null,
  room: null,
  weights: null,
  like: [],
};

/** @param {string} market @returns {View} */
export function blankView(market) {
  return {
    market,
    ...BASELINE,
    mode: "demand",
    segment: null,
    selected: null,
    competitors: true,
    store: null,
    screen: null,
    cell: null,
    hot: null,
    unserved: false,
  };
}

/** @param {unknown} one @param {unknown} other */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The part of a view that is the planner's work, and that Undo restores. @param {View} view */
export function workOf(view) {
  const parts = /** @type {(keyof typeof BASELINE)[]} */ (Object.keys(BASELINE));
  const work = Object.fromEntries(parts.map((part) => [part, view[part]]));
  return { market: view.market, .../** @type {typeof BASELINE} */ (work) };
}

/** The view as the arguments of any operation that runs the market. @param {View} view */
export function argsOf({ market, assumptions, add, remove, scales, ...more }) {
  const { exits, add_capacity, add_competitors, remove_competitors } = more;
  return {
    market,
    ...assumptions,
    ...(add.length > 0 && { add: add.map(tidyStore) }),
    ...(remove.length > 0 && { remove }),
    ...(scales.length > 0 && { capacity_scale: scales }),
    ...(exits.length > 0 && { exits }),
    ...(add_capacity.length > 0 && { add_capacity }),
    ...(add_competitors.length > 0 && { add_competitors }),
    ...(remove_competitors.length > 0 && { remove_competitors }),
  };
}

/** To about a metre, which keeps links short. @param {Point} point */
export function roundedPoint({ lon, lat }) {
  return { lon: Number(lon.toFixed(5)), lat: Number(lat.toFixed(5)) };
}

/** A store without what it leaves to the market's defaults. @param {NewStore} store */
export function tidyStore({ type, lon, lat, size, segments, name, dc, ...site }) {
  return {
    ...(type && { type }),
    lon,
    lat,
    ...(size && { size }),
    ...(segments?.length && { segments }),
    ...(name && { name }),
    ...(dc && { dc }),
    ...termsOf(site),
  };
}

/**
 * The terms that a store has from a broker's list or a plan. A cost or rent of 0 counts.
 * @param {Partial<NewStore>} store
 */
export function termsOf({ id, cost, rent, address, floor_area, ...more }) {
  const { rough_location, year, replaces, attributes = {} } = more;
  const given = { id, cost, rent, address, floor_area, rough_location, year, replaces };
  const terms = Object.entries(given);
  return {
    ...Object.fromEntries(terms.filter(([, value]) => value || value === 0)),
    ...(Object.keys(attributes).length > 0 && { attributes }),
  };
}

/**
 * The attributes that our stores have too. No other can change a figure, and a broker's notes
 * should not travel in a link.
 * @param {{store_attributes: string[]} | null} market @param {Partial<NewStore>} site
 */
export function sharedAttributes(market, { attributes = {} }) {
  const shared = Object.entries(attributes).filter(([key]) =>
    market?.store_attributes.includes(key),
  );
  return Object.fromEntries(shared);
}

/**
 * What results call each proposed store: its own id, or else the next of new-0, new-1, ... that is free.
 * @param {{stores: {id: string}[]}} market @param {NewStore[]} add
 */
export function addedIds({ stores }, add) {
  const taken = new Set([...stores, ...add].map(({ id }) => id));
  let next = 0;
  return add.map(({ id }) => {
    while (!id && taken.has(`new-${next}`)) next += 1;
    return id || `new-${next++}`;
  });
}

/**
 * The assumptions that are given, or null for none.
 * @param {Assumptions} args @returns {Assumptions | null}
 */
export function assumptionsOf(args) {
  const given = ASSUMPTIONS.filter((name) => typeof args[name] === "number");
  return given.length ? Object.fromEntries(given.map((name) => [name, args[name]])) : null;
}

/**
 * An operation's arguments as part of a view.
 * @param {ScenarioArgs} args @param {Terms | null} [terms]
 */
export function scenarioOf(args, terms = null) {
  return {
    assumptions: assumptionsOf(args),
    add: args.add.map(tidyStore),
    remove: args.remove,
    scales: args.capacity_scale,
    exits: args.exits ?? [],
    add_capacity: args.add_capacity ?? [],
    add_competitors: args.add_competitors ?? [],
    remove_competitors: args.remove_competitors ?? [],
    terms,
  };
}

/**
 * The view of a link that the server has read.
 * @param {Result<"load_view">} loaded @returns {View}
 */
export function viewOf({ args, terms, rules, view }) {
  const shown = Object.entries(view).filter(([, value]) => value !== null);
  const work = {
    ...scenarioOf(args, terms),
    rules: /** @type {Rules | undefined} */ (rules) ?? null,
  };
  return { ...blankView(args.market), ...work, ...Object.fromEntries(shown) };
}
