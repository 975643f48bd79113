/** Each center's weekly load against its capacity, by category, with a factor to change it. */

/** @import { CenterLoad, Market } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
import { market, outcome, worth } from "../state/data.js";
import { factorOf, setFactor } from "../state/edits.js";
import { state } from "../state/store.js";
import { numberInput, staleIf } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { categoryName, centerName, dollars, money, percent, roundMoney } from "../ui/format.js";

/** Every bar ends at this load or the heaviest, so that an overload shows past the mark at 100%. */
const LEAST_SCALE = 1.25;

/** @type {Tab} */
export const supplyTab = {
  id: "supply",
  label: () => {
    const over = outcome.value?.centers.filter((load) => loadOf(load) > 1).length;
    return ["Supply", over ? h("span.count.alarm", {}, `${over} over`) : null];
  },
  body: () => market.value && supply(market.value, "rows"),
};

/** @param {CenterLoad} load */
const loadOf = ({ weekly_need, capacity }) =>
  capacity === null || weekly_need === 0 ? 0 : weekly_need / capacity;

/** @param {Market} here @param {"rows" | "columns"} centersAs */
export function supply(here, centersAs) {
  if (!here.centers.length) {
    const text =
      "This market has no centers, so supply is never the limit. Add them in centers.csv.";
    return h("p.empty", {}, text);
  }
  const loads = outcome.value?.centers ?? [];
  const byKey = new Map(loads.map((load) => [`${load.dc}\n${load.category}`, load]));
  const scale = Math.max(LEAST_SCALE, ...loads.map(loadOf).filter(Number.isFinite));
  const ids = here.centers.map(({ id }) => id);
  // Specialties in the order that the market lists its segments.
  const specialties = here.segments.map(({ id }) => `specialty:${id}`);
  const categories = [
    ...here.categories.filter((one) => !specialties.includes(one)),
    ...specialties,
  ];
  /** @param {string} dc @param {string} category */
  const cellOf = (dc, category) => cell(here, dc, category, byKey.get(`${dc}\n${category}`), scale);
  /** @param {string} dc @param {string} scope */
  const centerHead = (dc, scope) => h("th.center", { scope }, center(here, dc));
  /** @param {string} category @param {string} scope */
  const categoryHead = (category, scope) =>
    h("th.category", { scope }, categoryName(here, category));
  const [head, rows] =
    centersAs === "rows"
      ? [
          categories.map((one) => categoryHead(one, "col")),
          ids.map((dc) => [centerHead(dc, "row"), categories.map((one) => cellOf(dc, one))]),
        ]
      : [
          ids.map((dc) => centerHead(dc, "col")),
          categories.map((one) => [categoryHead(one, "row"), ids.map((dc) => cellOf(dc, one))]),
        ];
  const corner = h("th.category", { scope: "col" }, "Weekly need against capacity");
  const body = rows.map((row) => h("tr", {}, row));
  const table = h(
    "table.loads",
    { style: { "--columns": String(head.length) } },
    h("thead", {}, h("tr", {}, corner, head)),
    h("tbody", {}, body),
  );
  return [
    h("div.scroll", { class: staleIf(outcome) }, table),
    h("p.hint.advice", {}, advice(here)),
  ];
}

/** @param {Market} here @param {string} dc */
function center(here, dc) {
  const name = centerName(here, dc);
  // Only a link sets this pattern, but then it must be seen and be changeable.
  const pattern = state.view.scales.some((one) => one.dc === dc && one.category === "specialty:*");
  return [
    h("span.name", { title: name }, name),
    factor(dc, "*", `${name}, all categories`, "All "),
    pattern && factor(dc, "specialty:*", `${name}, all specialties`, "Specialty "),
  ];
}

/** @param {string} dc @param {string} category @param {string} what */
function factor(dc, category, what, prefix = "") {
  const value = factorOf(dc, category);
  const props = { min: 0, max: 1e6, "aria-label": `Capacity factor for ${what}` };
  return h(
    "span.factor",
    { class: value === 1 ? null : "changed" },
    `${prefix}×`,
    numberInput(value, (to) => setFactor(dc, category, to), props),
  );
}

/**
 * @param {Market} here @param {string} dc @param {string} category
 * @param {CenterLoad | undefined} load @param {number} scale
 */
function cell(here, dc, category, load, scale) {
  if (!load) return h("td");
  const { weekly_need: need, capacity, peak_fill } = load;
  const ratio = loadOf(load);
  const tone = ratio > 1 ? "over" : peak_fill < 1 ? "peak" : need ? null : "idle";
  const shown = capacity === null ? "No cap" : ratio === Infinity ? "Shut" : percent(ratio, 0);
  const limit = capacity === null ? "" : ` of ${dollars(capacity)}`;
  const title = `${dollars(need)}${limit} a week. The busiest week ships ${percent(peak_fill, 0)}.`;
  const style = { "--load": String(Math.min(ratio / scale, 1)), "--full": String(1 / scale) };
  const what = `${centerName(here, dc)}, ${categoryName(here, category)}`;
  return h(
    "td",
    { class: tone, "data-load": `${dc}:${category}` },
    h("div.load", {}, h("strong", {}, shown), factor(dc, category, what)),
    h("div.bar", { style, title }),
    h("p.hint", { title }, roundMoney(need), capacity !== null && ` of ${roundMoney(capacity)}`),
  );
}

/** @param {Market} here */
function advice(here) {
  const best = worth.error ? null : worth.value?.centers[0];
  if (!best || !worth.value) return null;
  if (best.value < 1) return "No cap costs us any sales, even in the busiest week.";
  const where = `${centerName(here, best.dc)}, ${categoryName(here, best.category)}`;
  const step = dollars(worth.value.step);
  return [
    h("span.key.peak", {}, "Short in peak weeks"),
    h("span.key.over", {}, "Over capacity"),
    h("span", {}, `Another ${step} a week adds the most at ${where}: ${money(best.value)} a year.`),
  ];
}
