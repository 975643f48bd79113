/** Each center's weekly load against its capacity, by category, with a factor to change it. */

/** @import { Result } from "../api/types.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { categoryName, centerName } from "../market/names.js";
import { html } from "../preact.js";
import { NumberInput } from "../ui/controls.js";
import { staleIf } from "../ui/figures.js";
import { classes, dollars, percent, shortDollars } from "../ui/format.js";
import { Missing } from "../ui/missing.js";

/** @typedef {Result<"what_if">["centers"][number]} Load */

/** Every bar ends at this load or the heaviest, so that an overload shows past the mark at 100%. */
const LEAST_SCALE = 1.25;

/** @type {Tab} */
export const supplyTab = {
  id: "supply",
  Label() {
    const over = useApp().outcome.value?.centers.filter((load) => ratioOf(load) > 1).length ?? 0;
    return html`Capacity${over > 0 && html`<span class="count alarm">${over} over</span>`}`;
  },
  size: "wide",
  Body: Supply,
  printables: ({ supply }) => [
    { title: "Value of capacity", operation: "capacity_value", args: supply.worth.freshArgs },
  ],
};

/** @param {Load} load */
const ratioOf = ({ weekly_need, capacity }) =>
  capacity === null || weekly_need === 0 ? 0 : weekly_need / capacity;

function Supply() {
  const [{ outcome }, market] = [useApp(), useMarket()];
  if (!market.centers.length) {
    return html`<${Missing} kind="centers" action="Load centers">
      This market has no centers, so supply is never the limit. With your distribution centers and
      their weekly capacities, plans allow for what each can ship.
    <//>`;
  }
  const loads = outcome.value?.centers ?? [];
  const byKey = new Map(loads.map((load) => [`${load.dc}\n${load.category}`, load]));
  const scale = Math.max(LEAST_SCALE, ...loads.map(ratioOf).filter(Number.isFinite));
  const ids = market.centers.map(({ id }) => id);
  // Specialties come in the order in which the market lists its segments.
  const specialties = market.segments.map(({ id }) => `specialty:${id}`);
  const categories = [
    ...market.categories.filter((one) => !specialties.includes(one)),
    ...specialties,
  ];
  /** @param {string} dc @param {string} category */
  function cell(dc, category) {
    const load = byKey.get(`${dc}\n${category}`);
    return load ? html`<${LoadCell} dc=${dc} load=${load} scale=${scale} />` : html`<td />`;
  }
  /** @param {string} dc @param {string} scope */
  const centerHead = (dc, scope) => html`<${CenterHead} dc=${dc} scope=${scope} />`;
  /** @param {string} category @param {string} scope */
  const categoryHead = (category, scope) =>
    html`<th class="category" scope=${scope}>${categoryName(market, category)}</th>`;
  const [head, rows] =
    ids.length > categories.length
      ? [
          categories.map((one) => categoryHead(one, "col")),
          ids.map((dc) => [centerHead(dc, "row"), categories.map((one) => cell(dc, one))]),
        ]
      : [
          ids.map((dc) => centerHead(dc, "col")),
          categories.map((one) => [categoryHead(one, "row"), ids.map((dc) => cell(dc, one))]),
        ];
  return html`
    <div class="scroll ${staleIf(outcome)}">
      <table class="loads" style=${{ "--columns": head.length }}>
        <thead>
          <tr><th class="category" scope="col">Weekly need against capacity</th>${head}</tr>
        </thead>
        <tbody>${rows.map((row) => html`<tr>${row}</tr>`)}</tbody>
      </table>
    </div>
    <p class="hint advice wrapping"><${Advice} /></p>`;
}

/** @param {{dc: string, scope: string}} props */
function CenterHead({ dc, scope }) {
  const name = centerName(useMarket(), dc);
  // Only a link sets this pattern, but then it must be seen and be changeable.
  const { scales } = useApp().view.value;
  const pattern = scales.some((one) => one.dc === dc && one.category === "specialty:*");
  return html`<th class="center" scope=${scope}>
    <span class="name" title=${name}>${name}</span>
    <${Factor} dc=${dc} category="*" what="${name}, all categories" prefix="All " />
    ${
      pattern &&
      html`<${Factor} dc=${dc} category="specialty:*" what="${name}, all specialties" prefix="Specialty " />`
    }
  </th>`;
}

/** @param {{dc: string, category: string, what: string, prefix?: string}} props */
function Factor({ dc, category, what, prefix = "" }) {
  const { factorOf, setFactor } = useApp().supply;
  const value = factorOf(dc, category);
  return html`<span class=${classes("factor inline", value !== 1 && "changed")}>
    ${`${prefix}×`}
    <${NumberInput} value=${value} min="0" max="1000000" aria-label="Capacity factor for ${what}"
      onCommit=${(/** @type {number} */ to) => setFactor(dc, category, to)} />
  </span>`;
}

/** @param {{dc: string, load: Load, scale: number}} props */
function LoadCell({ dc, load, scale }) {
  const market = useMarket();
  const { category, weekly_need: need, capacity, peak_fill } = load;
  const ratio = ratioOf(load);
  const tone = ratio > 1 ? "over" : peak_fill < 1 ? "peak" : need ? null : "idle";
  const shown = capacity === null ? "No cap" : ratio === Infinity ? "Shut" : percent(ratio, 0);
  const limit = capacity === null ? "" : ` of ${dollars(capacity)}`;
  const title = `${dollars(need)}${limit} a week. The busiest week ships ${percent(peak_fill, 0)}.`;
  const what = `${centerName(market, dc)}, ${categoryName(market, category)}`;
  return html`<td class=${tone} data-load="${dc}:${category}">
    <div class="load spread">
      <strong>${shown}</strong><${Factor} dc=${dc} category=${category} what=${what} />
    </div>
    <div class="bar" style=${{ "--load": Math.min(ratio / scale, 1), "--full": 1 / scale }}
      title=${title} />
    <p class="hint" title=${title}>
      ${shortDollars(need)}${capacity !== null && ` of ${shortDollars(capacity)}`}
    </p>
  </td>`;
}

function Advice() {
  const [{ worth }, market] = [useApp().supply, useMarket()];
  const best = worth.error ? null : worth.value?.centers[0];
  if (!best || !worth.value) return null;
  if (best.value < 1) return "No cap costs us any sales, even in the busiest week.";
  const where = `${centerName(market, best.dc)}, ${categoryName(market, best.category)}`;
  const step = dollars(worth.value.step);
  // A weak fit gives no dollars for a scenario.
  const adds = worth.value.index_a_dollar ? "" : `: ${shortDollars(best.value)} a year`;
  return html`
    <span class="key peak">Short in peak weeks</span>
    <span class="key over">Over capacity</span>
    <span>
      Another ${step} a week adds the most at ${where}${adds}.
    </span>`;
}
