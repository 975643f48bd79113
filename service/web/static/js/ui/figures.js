/** Figures, and the lists and tables that hold them. `data-figure` names a figure for tests. */

/** @import { Children } from "../preact.js" */
import { html } from "../preact.js";
import { classes, dollars, percent, shortDollars, signedDollars, signedIndex } from "./format.js";

// The next three are plain functions, so that tsc checks that each figure is a number.

/** Rounded dollars, with the exact figure on hover. @param {number} value @param {string} [name] */
export const amount = (value, name) =>
  html`<span class="amount" title=${dollars(value)} data-figure=${name}>
    ${shortDollars(value)}
  </span>`;

/**
 * A change in dollars, or nothing if there is none.
 * @param {number} value @param {string} [name]
 * @param {number} [good] 1 if more is better, -1 if it is worse, and 0 if it is neither
 */
export function delta(value, name, good = 1) {
  if (Math.abs(value) <= 0.5) return null;
  const look = classes("delta", good && (value * good > 0 ? "up" : "down"));
  return html`<span class=${look} title=${dollars(value)} data-figure=${name}>
    ${signedDollars(value)}
  </span>`;
}

/** The same as an index of sales. @param {number | null} index @param {string} [name] */
export function indexDelta(index, name) {
  if (!index || Math.abs(index) < 0.5) return null;
  return html`<span class="delta ${index > 0 ? "up" : "down"}" data-figure=${name}>
    ${signedIndex(index)}
  </span>`;
}

/**
 * A part of a store's sales: in dollars, or under a weak fit as a share of the whole.
 * @param {string | undefined} unit @param {number} whole
 * @returns {(value: number, name: string) => Children}
 */
export const partOf = (unit, whole) =>
  unit === "index" ? (value) => percent(value / (whole || 1), 0) : amount;

/** @param {{rows: Children[][]}} props each row's term and value */
export const Facts = ({ rows }) =>
  html`<dl class="facts">
    ${rows.map(([term, value]) => html`<div><dt>${term}</dt><dd>${value}</dd></div>`)}
  </dl>`;

/**
 * Names on the left, and figures to their right.
 * @param {{head: Children[], rows: Children[][]}} props
 */
export const Table = ({ head, rows }) =>
  html`<table class="table">
    <thead><tr>${head.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>`;

/** A paragraph of small print for each line that is given. @param {{lines: unknown[]}} props */
export const Hints = ({ lines }) => lines.map((line) => line && html`<p class="hint">${line}</p>`);

/** @param {{children: Children, notice?: string | null}} props `notice` says that it will be long */
export const Waiting = ({ children, notice }) =>
  html`<p class="waiting"><span class="spinner" />${children}</p>
    ${notice && html`<p class="hint">${notice}</p>`}`;

/** @param {{children: Children}} props */
export const Refusal = ({ children }) => html`<p class="refusal" role="alert">${children}</p>`;

/** The class that dims figures which answer an earlier state. @param {{stale: boolean}} feed */
export const staleIf = (feed) => (feed.stale ? "stale" : "");
