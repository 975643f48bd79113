/**
 * Short names for parts of the server's types, which `npm run check` generates into
 * operations.d.ts. They go by operation and field, so a Python class can be renamed freely.
 */

/** @import { Operations, Update } from "./operations.js" */

/** @typedef {Update} Progress how far a call is */
/** @typedef {keyof Operations} Name */
/** @template {Name} N @typedef {Operations[N]["args"]} Args */
/** @template {Name} N @typedef {Operations[N]["result"]} Result */
/** @typedef {Result<"words">["words"][number]} Block a heading, a sentence or a table */
/** @template {Name} N @typedef {Result<N> & {words: Block[]}} Worded */
/**
 * The arguments `A`, if the operation takes them all. On its own, tsc lets unknown ones pass.
 * @template {Name} N @template A
 * @typedef {A & Record<Exclude<keyof A, keyof Args<N>>, never>} Exact
 */

/**
 * @typedef {{lon: number, lat: number}} Point
 * @typedef {Result<"what_if">["caveats"][number]} Note
 * @typedef {NonNullable<Args<"what_if">["add"]>[number]} NewStore
 * @typedef {Result<"load_view">["args"]} ScenarioArgs
 * @typedef {Result<"find_sites">} Plan
 * @typedef {Plan["picks"][number]} PlanPick
 * @typedef {Result<"zones">["features"][number]} Area a zone or a cell, as GeoJSON
 * @typedef {Area["geometry"]} Geometry
 */

/**
 * All that no scenario changes: the market's description, its landmarks and its zones' outlines.
 * @typedef {Omit<Result<"describe_market">, keyof Result<"landmarks">>} Description
 * @typedef {Description & Result<"landmarks"> & {features: Area[]}} Market
 */

export {};
