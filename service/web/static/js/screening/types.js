/** What the screening operations give, as far as the dashboard uses it. */

/** @import { Point, Result } from "../api/types.js" */
/** @import { CellLayer } from "/static/maps/scales.js" */

/**
 * @typedef {{field: string, label: string, weight: number, prefer: "high" | "low"}} Criterion
 * @typedef {object} Study
 * @property {number} cells
 * @property {string} target
 * @property {string} target_label
 * @property {number} shops
 * @property {Criterion[]} criteria
 * @property {Record<string, string>} fields
 * @property {string[]} engines
 * @property {string[]} methods
 */

/**
 * @typedef {{build: string, id: string, label: string, unit: string}} About
 * @typedef {About & CellLayer & {values: (number | null)[]}} HexLayer
 * @typedef {Point & {h3: string, label: string, pop: number | null, n_shops: number}} Hex
 * @typedef {{score: number, why: string, z: number, significant: boolean, votes: number}} Figures
 * @typedef {Result & {hexes: (Hex & Partial<Figures>)[], criteria?: Criterion[]}} Ranking
 */

/**
 * @typedef {object} Profile
 * @property {string} label
 * @property {Record<string, number | null>} fields
 * @property {Record<string, number | null>} scores
 * @property {Record<string, number | null>} percentiles
 * @property {Record<string, number | null>} ranks
 * @property {Record<string, string>} why
 */

/**
 * @typedef {object} Trial
 * @property {string} method
 * @property {number | null} auc
 * @property {number | null} precision_at_k
 * @property {number | null} precision_at_10
 * @property {number | null} difference
 * @property {number | null} standard_error
 * @property {string} verdict
 * @property {Record<string, number[] | undefined>} ranges
 * @typedef {Result & {methods: Trial[], blocks_tested: number}} Validation
 */

/**
 * @typedef {{first: string, second: string, overlap: number, rank_correlation: number | null}} Pair
 * @typedef {{pairs: Pair[], top_percent: number, unanimous: number, top_cells: number}} Agreement
 */

export {};
