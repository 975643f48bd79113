/** A small line chart. */

/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";
import { roundMoney } from "./format.js";

const MARGIN = { left: 46, right: 16, top: 8, bottom: 18 };

/**
 * @typedef {object} Chart
 * @property {string} label says in words what it shows
 * @property {number} width
 * @property {number} height
 * @property {[number, number]} span the first and last x
 * @property {number} most the largest y
 * @property {(value: number) => string} [written] a value of y; by default as dollars
 * @property {[number, string][]} ticks along x
 * @property {(x: (value: number) => number, y: (value: number) => number) => Child} marks
 */

/** @param {Chart} chart */
export function chart({
  label,
  width,
  height,
  span: [first, last],
  most,
  ticks,
  marks,
  written = roundMoney,
}) {
  const step = roundStep(Math.max(most, 3) / 3);
  const levels = Array.from({ length: Math.ceil(most / step || 1) + 1 }, (_, at) => at * step);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const top = Math.max(...levels);
  /** @param {number} value */
  const x = (value) =>
    MARGIN.left + ((value - first) / (last - first || 1)) * (right - MARGIN.left);
  /** @param {number} value */
  const y = (value) => bottom - (value / top) * (bottom - MARGIN.top);
  return h(
    "svg.chart",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    levels.map((level) => [
      h("line.rule", { x1: MARGIN.left, x2: right, y1: y(level), y2: y(level) }),
      h("text", { x: MARGIN.left - 6, y: y(level) + 4, "text-anchor": "end" }, written(level)),
    ]),
    ticks.map(([at, text]) =>
      h("text", { x: x(at), y: height - 3, "text-anchor": "middle" }, text),
    ),
    h("g", {}, marks(x, y)),
  );
}

/** @param {[number, number][]} points */
export const pathOf = (points) => `M${points.join("L")}`;

/** The least of 1, 2, 2.5 or 5 times a power of ten that reaches `size`. @param {number} size */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 2.5, 5].find((factor) => factor * power >= size) ?? 10);
}
