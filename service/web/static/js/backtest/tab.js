/** "Backtest": past forecasts and past openings, predicted from only what was known then. */

/** @import { Result } from "../api/types.js" */
/** @import { Axis } from "../ui/chart.js" */
/** @import { Tab } from "../ui/tabs.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { useSizeOf } from "../ui/browser.js";
import { Chart, pathOf } from "../ui/chart.js";
import { Button } from "../ui/controls.js";
import { Hints, staleIf } from "../ui/figures.js";
import { day, messagesOf } from "../ui/format.js";
import { Missing } from "../ui/missing.js";
import { Progress } from "../ui/progress.js";
import { Words } from "../ui/words.js";

/** @typedef {NonNullable<Result<"backtest">["orders"]>["origins"]} Origins */

const DAY_MS = 86_400_000;

/** @type {Tab} */
export const backtestTab = {
  id: "backtest",
  Label: () => "Backtest",
  size: "full",
  needs: "backtest",
  Tools() {
    const { test, testOpenings } = useApp().backtest;
    return (
      test.value &&
      !test.args?.openings &&
      html`<${Button} off=${test.busy} onClick=${testOpenings}
        title="It fits the model again as of each opening, which takes longer">
        Test past openings too
      <//>`
    );
  },
  Body: Backtest,
  printables: ({ backtest }) => [
    { title: "Backtest", operation: "backtest", args: backtest.test.freshArgs },
  ],
};

function Backtest() {
  const [{ test }, market] = [useApp().backtest, useMarket()];
  if (!market.sales_history) {
    return html`<${Missing} kind="history" action="Load sales history">
      With your stores' past sales by week, this shows how far off the forecast would have been, and
      how well the model would have predicted the stores that you have opened since.
    <//>`;
  }
  const found = test.value;
  return html`
    <${Progress} of=${test}>Replaying the past…<//>
    ${
      found &&
      html`<div class="scroll aside stack top ${staleIf(test)}" id="backtest">
        ${found.orders && html`<${PastForecasts} origins=${found.orders.origins} />`}
        <${Words} blocks=${found.words} />
        <${Hints} lines=${messagesOf(found.caveats, /history|opening|backtest|orders/)} />
      </div>`
    }`;
}

/** @param {{origins: Origins}} props */
function PastForecasts({ origins }) {
  const width = Math.min(Math.max(300, useSizeOf("side").width - 40), 1000);
  const weeks = origins.flatMap((origin) => origin.weeks);
  if (!weeks.length) return null;
  const since = (/** @type {string} */ date) =>
    (Date.parse(date) - Date.parse(origins[0].date)) / DAY_MS;
  const every = Math.ceil(origins.length / (width / 110));
  /** @param {Axis} x @param {Axis} y */
  const marks = (x, y) =>
    origins.map(({ weeks: own }) => {
      const along = (/** @type {"mean" | "p10" | "p90"} */ key) =>
        own.map((week) => [x(since(week.date)), y(week[key])]);
      const dots = own.map(
        ({ date, actual }) =>
          actual !== null &&
          html`<circle class="actual" cx=${x(since(date))} cy=${y(actual)} r="2" />`,
      );
      return html`<g class="series-0">
        <path class="band" d=${pathOf([...along("p90"), ...along("p10").reverse()])} />
        <path class="line" d=${pathOf(along("mean"))} />${dots}
      </g>`;
    });
  return html`<figure class="orders" style=${{ width: `${width}px` }}>
    <figcaption class="hint wrapping">
      <span class="key series-0">Forecast of weekly orders</span>
      <span class="key band">80% range</span><span class="key actual">Actual</span>
    </figcaption>
    <${Chart} label="Past forecasts against actual orders. The tables have the figures."
      width=${width} height=${190} marks=${marks}
      ticks=${origins.flatMap(({ date }, at) => (at % every ? [] : [[since(date), day(date)]]))}
      maxX=${Math.max(...weeks.map(({ date }) => since(date)))}
      maxY=${Math.max(...weeks.map(({ p90, actual }) => Math.max(p90, actual ?? 0)))} />
  </figure>`;
}
