/** What suppliers should expect: each center's weekly orders, as a chart and as a table. */

/** @import { Market, Result } from "../api/types.js" */
/** @import { Axis } from "../ui/chart.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { centerName } from "../market/names.js";
import { isUnfitted } from "../market/trust.js";
import { html } from "../preact.js";
import { useSizeOf } from "../ui/browser.js";
import { Chart, pathOf } from "../ui/chart.js";
import { Button, NumberInput } from "../ui/controls.js";
import { csv, download } from "../ui/download.js";
import { amount, Facts, staleIf } from "../ui/figures.js";
import { classes, count, day, dollars, shortDollars } from "../ui/format.js";
import { Progress } from "../ui/progress.js";
import { Words } from "../ui/words.js";
import { HorizonFields } from "./horizon.js";

/** @typedef {Result<"forecast_orders">} Orders */
/** @typedef {{name: string, tone: string, rows: Orders["weeks"]}} Series */
/** @typedef {"mean" | "peak" | "p10" | "p90"} Figure */

const HEADERS = { mean: "Mean", peak: "Heaviest", p10: "Low (10%)", p90: "High (90%)" };
const hasRange = (/** @type {Orders} */ { weeks }) => weeks[0].p90 !== null;

/**
 * Which year of the forecast a center's week lies in. Week 1 begins another.
 * @param {Series["rows"]} rows @param {number} at
 */
const yearOf = (rows, at) => Math.floor((rows[0].week - 1 + at) / 52) + 1;

/** @param {Series["rows"]} rows @param {number} at */
function weekName(rows, at) {
  const [{ week, date }, year] = [rows[at], yearOf(rows, at)];
  return date ? day(date) : year > 1 ? `${week}, year ${year}` : String(week);
}

/** @type {Tab} */
export const forecastTab = {
  id: "forecast",
  Label: () => "Forecast",
  size: "full",
  Tools: CsvButton,
  Body: Forecast,
  printables: ({ forecast }) => [
    { title: "Forecast", operation: "forecast_orders", args: forecast.orders.freshArgs },
  ],
};

function Forecast() {
  const { settings, set, orders } = useApp().forecast;
  const [found, panel] = [orders.value, useSizeOf("side")];
  const width = Math.max(300, panel.width < 900 ? panel.width - 40 : panel.width / 2 - 40);
  const chance = Number((settings.value.outage_probability * 100).toPrecision(10));
  const inDollars = html`
    <div class="stack top">
      <${Totals} found=${found} /><${OrdersChart} found=${found} width=${width} />
    </div>
    <${OrdersTable} found=${found} />`;
  return html`
    <div class="controls aside wrapping">
      <${HorizonFields} from=${found?.weeks[0].date} week=${found?.weeks[0].week} />
      <${NumberInput} label="Outage %" min="0" max="100" value=${chance}
        title="The chance that a working center goes down in any one week"
        onCommit=${(/** @type {number} */ to) => set({ outage_probability: to / 100 })} />
    </div>
    ${(!found || orders.stale) && html`<${Progress} of=${orders}>Simulating the weeks…<//>`}
    ${
      found &&
      html`<div class="scroll aside halves forecast ${staleIf(orders)}" id="forecast">
        ${isIndex(found) ? html`<${Words} blocks=${found.words} />` : inDollars}
      </div>`
    }`;
}

/** A weak fit gives a scenario's orders only as an index. @param {Orders} found */
const isIndex = (found) => typeof found.index_a_dollar === "number";

/**
 * The style sheet has six colours for lines.
 * @param {Market} market @param {Orders} orders @returns {Series[]}
 */
const byCenter = (market, { weeks }) =>
  [...new Set(weeks.map(({ dc }) => dc))].map((center, at) => ({
    name: centerName(market, center),
    tone: `series-${at % 6}`,
    rows: weeks.filter(({ dc }) => dc === center),
  }));

/** @param {{found: Orders}} props */
function Totals({ found }) {
  const kind = isUnfitted(found) ? "Unfitted" : "Expected";
  const { orders_p10: low, orders_p90: high } = found;
  const indented = (/** @type {string} */ text) => html`<span class="indent">${text}</span>`;
  const rows = [
    [`${kind} orders`, html`<strong>${amount(found.expected_orders, "expected_orders")}</strong>`],
    low !== null && high !== null && [indented("80% range"), [amount(low), " to ", amount(high)]],
    [`${kind} lost sales`, html`<strong>${amount(found.expected_lost, "expected_lost")}</strong>`],
    [indented("to peaks"), amount(found.lost_to_peaks, "lost_to_peaks")],
    [indented("to outages"), amount(found.lost_to_outages, "lost_to_outages")],
  ];
  const basis = found.learned
    ? `From your history, to ${day(found.learned.last_day)}.`
    : "From the model and the trade's season. Load a sales history under Data to learn from yours.";
  return html`<${Facts} rows=${rows.filter(Boolean)} /><p class="hint">${basis}</p>`;
}

/** @param {{found: Orders, width: number}} props */
function OrdersChart({ found, width }) {
  const series = byCenter(useMarket(), found);
  const weeks = series[0]?.rows ?? [];
  const every = Math.ceil(weeks.length / (width / 100));
  const ticks = weeks.flatMap(({ date }, at) =>
    at % every ? [] : [[at, `${date || at ? "" : "wk "}${weekName(weeks, at)}`]],
  );
  const tops = found.weeks.map(({ mean, peak, p90 }) => Math.max(mean, p90 ?? peak));
  const key = hasRange(found)
    ? html`<span class="key band" title="8 in 10 weeks should fall inside">80% range</span>`
    : html`<span class="key dashed" title="The heaviest of ${count(found.runs)} runs">Heaviest</span>`;
  /** @param {Axis} x @param {Axis} y */
  const marks = (x, y) => series.map((one) => html`<${Lines} ...${one} x=${x} y=${y} />`);
  return html`<figure class="orders column">
    <figcaption class="hint wrapping">
      ${series.map(({ name, tone }) => html`<span class="key ${tone}">${name}</span>`)}
      ${key}
    </figcaption>
    <${Chart} label="The orders of each center by week. The table has the figures."
      width=${width} height=${260} ticks=${ticks} marks=${marks}
      maxX=${weeks.length - 1} maxY=${Math.max(0, ...tops)} />
  </figure>`;
}

/** @param {Series & {x: Axis, y: Axis}} props */
function Lines({ name, tone, rows, x, y }) {
  const spots = rows.map(
    ({ week, mean }, at) =>
      html`<circle class=${classes("spot", rows.length === 1 && "alone")} cx=${x(at)} cy=${y(mean)}
        r="3.5">
        <title>${name}, week ${week}: ${shortDollars(mean)}</title>
      </circle>`,
  );
  const along = (/** @type {Figure} */ key) => rows.map((row, at) => [x(at), y(row[key] ?? 0)]);
  const band = html`<path class="band" d=${pathOf([...along("p90"), ...along("p10").reverse()])} />`;
  return html`<g class=${tone}>
    ${rows[0].p90 === null ? html`<path class="line dashed" d=${pathOf(along("peak"))} />` : band}
    <path class="line" d=${pathOf(along("mean"))} />
    ${spots}
  </g>`;
}

/** @param {{found: Orders}} props */
function OrdersTable({ found }) {
  const series = byCenter(useMarket(), found);
  /** @type {Figure[]} */
  const figures = hasRange(found) ? ["mean", "p10", "p90"] : ["mean", "peak"];
  const body = series[0]?.rows.map((_, at) => {
    const cells = series.flatMap(({ rows }) =>
      figures.map(
        (key) =>
          html`<td class=${classes(key !== "mean" && "hint")}>${dollars(rows[at][key] ?? 0)}</td>`,
      ),
    );
    return html`<tr><th scope="row">${weekName(series[0].rows, at)}</th>${cells}</tr>`;
  });
  return html`<div class="weekly" tabindex="0" role="group" aria-label="Weekly orders">
    <table>
      <thead>
        <tr>
          <th rowspan="2" scope="col">Week</th>
          ${series.map(
            ({ name }) =>
              html`<th class="name" colspan=${figures.length} scope="colgroup">${name}</th>`,
          )}
        </tr>
        <tr>
          ${series.flatMap(() => figures.map((key) => html`<th scope="col">${HEADERS[key]}</th>`))}
        </tr>
      </thead>
      <tbody>${body}</tbody>
    </table>
  </div>`;
}

function CsvButton() {
  const [{ forecast, view }, market] = [useApp(), useMarket()];
  const found = forecast.orders.fresh;
  const cents = (/** @type {number} */ value) => Number(value.toFixed(2));
  function save() {
    if (!found) return;
    const more = hasRange(found) ? ["date", "p10", "p90"] : [];
    const years = new Map(
      byCenter(market, found).flatMap(({ rows }) => rows.map((row, at) => [row, yearOf(rows, at)])),
    );
    const rows = found.weeks.map((row) => {
      const { week, date, dc, mean, peak, p10, p90 } = row;
      const range = p10 === null || p90 === null ? [] : [date ?? "", cents(p10), cents(p90)];
      const named = [centerName(market, dc), years.get(row) ?? ""];
      return [week, dc ?? "", cents(mean), cents(peak), ...range, ...named];
    });
    const text = csv([["week", "dc", "mean", "peak", ...more, "center", "year"], ...rows]);
    download(`candy-forecast-${view.value.market}.csv`, "text/csv", text);
  }
  return html`<${Button} id="csv" class="quiet" icon="download" off=${!found || isIndex(found)} onClick=${save}>
    Download CSV
  <//>`;
}
