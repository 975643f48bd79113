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
import { amount, Facts, staleIf, Waiting } from "../ui/figures.js";
import { classes, count, dollars, shortDollars } from "../ui/format.js";

/** @typedef {Result<"forecast_orders">} Orders */
/** @typedef {{name: string, tone: string, rows: Orders["weeks"]}} Series */
/** @typedef {"mean" | "peak" | "p10" | "p90"} Figure */

const HEADERS = { mean: "Mean", peak: "Heaviest", p10: "Low (10%)", p90: "High (90%)" };
const DAYS = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
const shortDay = (/** @type {string} */ date) => DAYS.format(new Date(date));
const hasRange = (/** @type {Orders} */ { weeks }) => weeks[0].p90 !== null;

/** @type {Tab} */
export const forecastTab = {
  id: "forecast",
  Label: () => "Forecast",
  size: "full",
  Tools: CsvButton,
  Body() {
    const tray = useSizeOf("side");
    const width = Math.max(212, (tray.width - 262) / 2);
    const height = Math.max(120, Math.min(tray.height - 80, 200));
    return html`<div class="forecast panes divided ${staleIf(useApp().forecast.orders)}">
      <${ForecastSummary} /><${OrdersChart} width=${width} height=${height} /><${OrdersTable} />
    </div>`;
  },
};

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

export function ForecastSummary() {
  const { settings, orders } = useApp().forecast;
  const found = orders.value;
  const shown = { start_week: found?.weeks[0].week ?? 0, ...settings.value };
  /** @param {keyof typeof shown} key */
  const bound = (key, unit = 1) => ({
    value: Number((shown[key] * unit).toPrecision(10)) || (key === "start_week" ? "" : 0),
    onCommit(/** @type {number} */ to) {
      settings.value = { ...settings.value, [key]: to / unit };
    },
  });
  const kind = isUnfitted(found) ? "Unfitted" : "Expected";
  const rows = found && [
    [`${kind} orders`, amount(found.expected_orders, "expected_orders")],
    [`${kind} lost sales`, amount(found.expected_lost, "expected_lost")],
    [html`<span class="indent">to peaks</span>`, amount(found.lost_to_peaks, "lost_to_peaks")],
    [
      html`<span class="indent">to outages</span>`,
      amount(found.lost_to_outages, "lost_to_outages"),
    ],
  ];
  return html`<div class="forecast-summary aside stack">
    <div class="settings">
      <${NumberInput} label="From week" min="1" max="52" step="1" ...${bound("start_week")} />
      <${NumberInput} label="Weeks" min="1" max="104" step="1" ...${bound("weeks")} />
      <${NumberInput} label="Outage %" min="0" max="100" ...${bound("outage_probability", 100)}
        title="The chance that a working center goes down in any one week" />
    </div>
    ${rows && html`<${Facts} rows=${rows} />`}
    ${found?.learned && html`<p class="hint">From your history, to ${found.learned.last_day}.</p>`}
  </div>`;
}

/** @param {{width: number, height: number}} props */
export function OrdersChart({ width, height }) {
  const [{ orders }, market] = [useApp().forecast, useMarket()];
  const found = orders.value;
  if (!found) return !orders.error && html`<${Waiting}>Simulating the weeks…<//>`;
  const series = byCenter(market, found);
  const weeks = series[0]?.rows ?? [];
  const every = Math.ceil(weeks.length / (width / 50));
  const ticks = weeks.flatMap(({ week, date }, at) =>
    at % every ? [] : [[at, date ? shortDay(date) : at ? week : `wk ${week}`]],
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
      width=${width} height=${height} ticks=${ticks} marks=${marks}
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

export function OrdersTable() {
  const [{ orders }, market] = [useApp().forecast, useMarket()];
  if (!orders.value) return null;
  const series = byCenter(market, orders.value);
  /** @type {Figure[]} */
  const figures = hasRange(orders.value) ? ["mean", "p10", "p90"] : ["mean", "peak"];
  const body = series[0]?.rows.map(({ week, date }, at) => {
    const cells = series.flatMap(({ rows }) =>
      figures.map(
        (key) =>
          html`<td class=${classes(key !== "mean" && "hint")}>${dollars(rows[at][key] ?? 0)}</td>`,
      ),
    );
    return html`<tr><th scope="row" title=${date}>${date ? shortDay(date) : week}</th>${cells}</tr>`;
  });
  return html`<div class="scroll weekly" tabindex="0" role="group" aria-label="Weekly orders">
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

export function CsvButton() {
  const { forecast, view } = useApp();
  const weeks = forecast.orders.fresh?.weeks;
  const cents = (/** @type {number} */ value) => Number(value.toFixed(2));
  function save() {
    const more = weeks?.[0].p90 === null ? [] : ["date", "p10", "p90"];
    const rows = weeks?.map(({ week, date, dc, mean, peak, p10, p90 }) => [
      ...[week, dc ?? "", cents(mean), cents(peak)],
      ...(p10 === null || p90 === null ? [] : [date ?? "", cents(p10), cents(p90)]),
    ]);
    const text = csv([["week", "dc", "mean", "peak", ...more], ...(rows ?? [])]);
    download(`candy-forecast-${view.value.market}.csv`, "text/csv", text);
  }
  return html`<${Button} id="csv" class="quiet" icon="download" off=${!weeks} onClick=${save}>
    Download CSV
  <//>`;
}
