/** A small chart: axes, and marks drawn on their scales. */

/** @import { Children } from "../preact.js" */
import { html } from "../preact.js";
import { shortDollars } from "./format.js";

const MARGIN = { left: 46, right: 16, top: 8, bottom: 18 };

/** @typedef {(value: number) => number} Axis from a value to pixels */

/**
 * @param {object} props
 * @param {string} props.label says in words what it shows
 * @param {"img" | "group"} [props.role] a group, if its marks are controls
 * @param {number} props.width
 * @param {number} props.height
 * @param {number} props.maxX both axes start at 0
 * @param {number} props.maxY
 * @param {(value: number) => string} [props.formatY] by default as dollars
 * @param {[number, string][]} props.ticks along x
 * @param {(x: Axis, y: Axis) => Children} props.marks
 */
export function Chart({ label, role = "img", width, height, maxX, maxY, ticks, marks, ...more }) {
  const { formatY = shortDollars } = more;
  const step = roundStep(Math.max(maxY, 3) / 3);
  const levels = Array.from({ length: Math.ceil(maxY / step || 1) + 1 }, (_, at) => at * step);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const top = Math.max(...levels);
  /** @type {Axis} */
  const x = (value) => MARGIN.left + (value / (maxX || 1)) * (right - MARGIN.left);
  /** @type {Axis} */
  const y = (value) => bottom - (value / top) * (bottom - MARGIN.top);
  const rules = levels.map(
    (level) => html`
      <line class="rule" x1=${MARGIN.left} x2=${right} y1=${y(level)} y2=${y(level)} />
      <text x=${MARGIN.left - 6} y=${y(level) + 4} text-anchor="end">${formatY(level)}</text>`,
  );
  return html`<svg class="chart" viewBox="0 0 ${width} ${height}" role=${role} aria-label=${label}>
    ${rules}
    ${ticks.map(
      ([at, text]) => html`<text x=${x(at)} y=${height - 3} text-anchor="middle">${text}</text>`,
    )}
    <g>${marks(x, y)}</g>
  </svg>`;
}

/** @param {number[][]} points */
export const pathOf = (points) => `M${points.join("L")}`;

/** The least of 1, 2, 2.5 or 5 times a power of ten that reaches `size`. @param {number} size */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 2.5, 5].find((factor) => factor * power >= size) ?? 10);
}
