/** @import { Axis } from "../ui/chart.js" */
/** @import { Calibration } from "./state.js" */
import { html } from "../preact.js";
import { Chart, pathOf, roundStep } from "../ui/chart.js";
import { counted, shortDollars } from "../ui/format.js";

/** Each store's actual sales against a prediction that never saw them. @param {{found: Calibration}} props */
export function ActualAgainstPredicted({ found: { stores, range_low, range_high } }) {
  const most = Math.max(...stores.flatMap(({ actual, predicted }) => [actual, predicted]));
  const step = roundStep(most / 3);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
  const top = Math.max(...ticks);
  /** Where a line through 0 of this slope leaves the chart. @param {number} slope */
  const end = (slope) => [Math.min(top, top / slope), Math.min(top, top * slope)];
  const band = [[0, 0], end(range_low), [top, top], end(range_high)];
  /** @param {Axis} x @param {Axis} y */
  const marks = (x, y) => [
    html`<path class="range" d=${pathOf(band.map(([across, up]) => [x(across), y(up)]))} />`,
    html`<line class="even" x1=${x(0)} y1=${y(0)} x2=${x(top)} y2=${y(top)} />`,
    stores.map(
      ({ id, name, actual, predicted }) => html`<circle cx=${x(predicted)} cy=${y(actual)} r="3">
        <title>
          ${name || id}: sold ${shortDollars(actual)}, predicted ${shortDollars(predicted)}
        </title>
      </circle>`,
    ),
  ];
  return html`<figure class="scatter">
    <figcaption class="hint">Actual sales (up) against predicted, and the 80% range</figcaption>
    <${Chart} label="Actual against predicted sales of ${counted(stores.length, "store")}"
      width=${480} height=${300}
      maxX=${top} maxY=${most} ticks=${ticks.map((at) => [at, shortDollars(at)])} marks=${marks} />
  </figure>`;
}
