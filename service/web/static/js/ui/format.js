/** Numbers as people read and type them. Dollars are written as the server writes them. */

import { shortDollars } from "/static/maps/money.js";

export { dollars, shortDollars } from "/static/maps/money.js";

const MINUS = "−";
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const days = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** `2026-03-09` as `Mar 9, 2026`. @param {string} date */
export const day = (date) => days.format(new Date(date));

/** @param {number} amount */
export const signedDollars = (amount) => shortDollars(amount, { signed: true });

/**
 * With this many decimals, or a dash.
 * @param {number | null | undefined} value @param {number} digits
 */
export function fixed(value, digits) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value?.toLocaleString("en-US", options).replace("-", MINUS) ?? "–";
}

/** A change in sales, where our average store sells 100. @param {number | null} index */
export function signedIndex(index) {
  const points = Math.round(index ?? 0);
  return `${points > 0 ? "+" : points < 0 ? MINUS : ""}${count(Math.abs(points))}`;
}

/** @param {number | null} years null for never */
export const paysBack = (years) =>
  years === null ? "never pays back" : `pays back in ${years.toFixed(1)} years`;

/** @param {number} share @param {number} [digits] */
export function percent(share, digits = 1) {
  return `${(share * 100).toFixed(digits).replace("-", MINUS)}%`;
}

/** @param {number} share @param {number} [digits] */
export const signedPercent = (share, digits) => `${share > 0 ? "+" : ""}${percent(share, digits)}`;

/** `10M`, `$1.5m`, `750k` or `1,200,000` in dollars, or null. @param {string} text */
export function parseMoney(text) {
  const match = /^\$?\s*(\d{1,3}(?:,\d{3})+(?:\.\d*)?|\d*\.?\d+)\s*([kmb]?)$/i.exec(text.trim());
  if (!match) return null;
  const scale = { k: 1e3, m: 1e6, b: 1e9 }[match[2].toLowerCase()] ?? 1;
  return Math.round(Number(match[1].replaceAll(",", "")) * scale);
}

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** An id as a label: `drive_through` is `Drive through`. @param {string} id */
export const titled = (id) => id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");

/** The parts that are given, in one line. @param {unknown[]} parts */
export const joined = (parts, separator = " · ") => parts.filter(Boolean).join(separator);

/** The classes that apply, for a `class` attribute. @param {unknown[]} names */
export const classes = (...names) => joined(names, " ");

/**
 * The messages of the notes whose codes match.
 * @param {{code: string, message: string}[]} notes @param {RegExp} codes
 */
export const messagesOf = (notes, codes) =>
  notes.filter(({ code }) => codes.test(code)).map(({ message }) => message);

/** Of a site near the market's edge. @param {{reach_missing?: number | null}} site */
export const reachMissing = ({ reach_missing }) =>
  reach_missing ? `${Math.round(reach_missing * 100)}% of reach missing` : null;
