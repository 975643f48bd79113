/** What suppliers should expect: each center's weekly orders, as a chart and as a table. */

/** @import { Market, Orders, WeeklyOrder } from "../api/types.js" */
/** @import { Tab } from "../ui/controls.js" */
import { market, orders } from "../state/data.js";
import { arrange, state } from "../state/store.js";
import { chart, pathOf } from "../ui/chart.js";
import { amount, button, facts, field, numberInput, staleIf, waiting } from "../ui/controls.js";
import { byId, h } from "../ui/dom.js";
import { csv, download } from "../ui/download.js";
import { centerName, count, dollars, money } from "../ui/format.js";
import { icon } from "../ui/icons.js";

/** The style sheet has six colours for lines. @param {number} at */
const tone = (at) => `series-${at % 6}`;

/** @type {Tab} */
export const forecastTab = {
  id: "forecast",
  label: () => "Forecast",
  tools: csvButton,
  body: () => {
    const here = market.value;
    if (!here) return null;
    const { clientWidth, clientHeight } = byId("tray");
    const plot = ordersChart(
      here,
      Math.max(212, (clientWidth - 262) / 2),
      Math.max(120, Math.min(clientHeight - 80, 200)),
    );
    return h(
      "div.forecast",
      { class: staleIf(orders) },
      forecastSummary(),
      plot,
      ordersTable(here),
    );
  },
};

/** @param {Orders} found @returns {[string | null, WeeklyOrder[]][]} */
function byCenter({ weeks }) {
  const centers = [...new Set(weeks.map(({ dc }) => dc))];
  return centers.map((center) => [center, weeks.filter(({ dc }) => dc === center)]);
}

export function forecastSummary() {
  const { forecast } = state.layout;
  const found = orders.value;
  /** @param {keyof typeof forecast} key @param {Record<string, string | number>} props */
  const setting = (key, props, unit = 1) =>
    numberInput(
      Number((forecast[key] * unit).toPrecision(10)),
      (to) => arrange({ forecast: { ...forecast, [key]: to / unit } }),
      props,
    );
  const title = "The chance that a working center goes down in any one week";
  return h(
    "div.forecast-summary",
    {},
    h(
      "div.settings",
      {},
      field("From week", setting("start_week", { min: 1, max: 52, step: 1 })),
      field("Weeks", setting("weeks", { min: 1, max: 104, step: 1 })),
      field("Outage %", setting("outage_probability", { min: 0, max: 100, title }, 100)),
    ),
    found &&
      facts([
        ["Expected orders", amount(found.expected_orders, "expected_orders")],
        ["Expected lost sales", amount(found.expected_lost, "expected_lost")],
        [h("span.indent", {}, "to peaks"), amount(found.lost_to_peaks, "lost_to_peaks")],
        [h("span.indent", {}, "to outages"), amount(found.lost_to_outages, "lost_to_outages")],
      ]),
  );
}

/** @param {Market} here @param {number} width @param {number} height */
export function ordersChart(here, width, height) {
  const found = orders.value;
  if (!found) return orders.error ? null : waiting("Simulating the weeks…");
  const series = byCenter(found);
  const weeks = series[0]?.[1].map(({ week }) => week) ?? [];
  const every = Math.ceil(weeks.length / (width / 50));
  return h(
    "figure.orders",
    {},
    h(
      "figcaption.hint",
      {},
      series.map(([dc], at) => h("span.key", { class: tone(at) }, centerName(here, dc))),
      h("span.key.dashed", { title: `The heaviest of ${count(found.runs)} runs` }, "Heaviest"),
    ),
    chart({
      label: "Mean and heaviest orders of each center by week. The table has the figures.",
      width,
      height,
      span: [0, weeks.length - 1],
      most: Math.max(0, ...found.weeks.map(({ peak }) => peak)),
      ticks: weeks.flatMap((week, at) => (at % every ? [] : [[at, at ? `${week}` : `wk ${week}`]])),
      marks: (x, y) =>
        series.map(([dc, rows], at) =>
          h("g", { class: tone(at) }, lines(centerName(here, dc), rows, x, y)),
        ),
    }),
  );
}

/**
 * @param {string} name @param {WeeklyOrder[]} rows
 * @param {(value: number) => number} x @param {(value: number) => number} y
 */
function lines(name, rows, x, y) {
  const spot = { r: 3.5, class: rows.length === 1 ? "alone" : null };
  return [
    h("path.line.dashed", { d: pathOf(rows.map(({ peak }, at) => [x(at), y(peak)])) }),
    h("path.line", { d: pathOf(rows.map(({ mean }, at) => [x(at), y(mean)])) }),
    rows.map(({ week, mean }, at) => {
      const title = h("title", {}, `${name}, week ${week}: ${money(mean)}`);
      return h("circle.spot", { cx: x(at), cy: y(mean), ...spot }, title);
    }),
  ];
}

/** @param {Market} here */
export function ordersTable(here) {
  if (!orders.value) return null;
  const series = byCenter(orders.value);
  const names = series.map(([dc]) =>
    h("th.name", { colspan: 2, scope: "colgroup" }, centerName(here, dc)),
  );
  const kinds = series.map(() =>
    ["Mean", "Heaviest"].map((text) => h("th", { scope: "col" }, text)),
  );
  const body = series[0]?.[1].map(({ week }, at) => {
    const cells = series.map(([, rows]) => [
      h("td", {}, dollars(rows[at].mean)),
      h("td.hint", {}, dollars(rows[at].peak)),
    ]);
    return h("tr", {}, h("th", { scope: "row" }, week), cells);
  });
  const head = [
    h("tr", {}, h("th", { rowspan: 2, scope: "col" }, "Week"), names),
    h("tr", {}, kinds),
  ];
  return h(
    "div.scroll.weekly",
    { tabindex: 0, role: "group", "aria-label": "Weekly orders" },
    h("table", {}, h("thead", {}, head), h("tbody", {}, body)),
  );
}

export function csvButton() {
  const found = orders.fresh;
  const cents = (/** @type {number} */ value) => Number(value.toFixed(2));
  const save = () => {
    const rows = found?.weeks.map((row) => [
      row.week,
      row.dc ?? "",
      cents(row.mean),
      cents(row.peak),
    ]);
    const text = csv([["week", "dc", "mean", "peak"], ...(rows ?? [])]);
    download(`candy-forecast-${state.view.market}.csv`, "text/csv", text);
  };
  return button([icon("download"), "Download CSV"], save, {
    id: "csv",
    class: "quiet",
    off: !found,
  });
}
