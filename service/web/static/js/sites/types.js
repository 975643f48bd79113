/** What `read_sites`, `evaluate_sites` and `calibrate` give, as far as the dashboard uses it. */

/** @import { Note, Result, Store, Unit } from "../api/types.js" */

/**
 * @typedef {{about: string, message: string, options: string[]}} Question
 * @typedef {object} Reading
 * @property {object[]} sites
 * @property {Question | null} question
 * @property {string} unit
 * @property {string[]} headers
 * @property {Record<string, string>} columns
 * @property {{line: number, cause: string}[]} bad_rows
 * @property {{line: number, address: string, quality: string, matched: string | null}[]} geocoded
 * @property {Note[]} notes
 * @property {Note[]} warnings
 * @typedef {Result & Reading} SiteFile
 */

/**
 * @typedef {"sales" | "net_new_sales" | "profit" | "index" | "net_new_index"} Measure
 * @typedef {"sales_low" | "sales_high" | "index_low" | "index_high"} Bound
 * @typedef {"payback_years" | "break_even_sales"} Threshold
 * @typedef {object} Judged
 * @property {number | null} rank
 * @property {boolean} open
 * @property {string | null} open_as
 * @property {number} stated_size
 * @property {number} rent
 * @property {string | null} address
 * @property {number | null} floor_area
 * @property {number} cost
 * @property {{name: string, id: string, lost: number | null, share: number}[]} takes_from
 * @property {{name: string, id: string}[]} similar_stores
 * @typedef {Store & Judged & Record<Measure | Bound | Threshold, number | null>} Verdict
 * @typedef {Result & {unit: Unit, ranked_by: Measure | null, sites: Verdict[]}} Evaluation
 */

/**
 * @typedef {{id: string, name: string, actual: number, predicted: number, error: number}} Fitted
 * @typedef {object} Fit
 * @property {boolean} saved
 * @property {string | null} replaces
 * @property {string} verdict
 * @property {boolean} beats_average
 * @property {number} median_error
 * @property {{chain_average: number, population_regression: number}} baselines
 * @property {number} range_low
 * @property {number} range_high
 * @property {Fitted[]} stores
 * @property {{name: string, value: number, before: number, held_because: string | null}[]} parameters
 * @typedef {Result & Fit} Calibration
 */

export {};
