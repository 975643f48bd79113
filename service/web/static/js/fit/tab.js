/** "Fit": how well the model predicts each of our stores' sales, without having seen them. */

/** @import { Axis } from "../ui/chart.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { Calibration } from "./state.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { useSizeOf } from "../ui/browser.js";
import { Chart, pathOf, roundStep } from "../ui/chart.js";
import { Button } from "../ui/controls.js";
import { Facts, Hints, Table, Waiting } from "../ui/figures.js";
import { classes, counted, messagesOf, percent, shortDollars, titled } from "../ui/format.js";

const OWN_CAVEATS =
  /^(stores_left|outlying|weak_fit|narrow_lead|simple_rule|few_stores|cannot_rank)/;
const BASES = {
  prior: "assumed",
  customers: "from customers",
  openings: "from past openings",
  sales: "from sales",
  given: "given",
};
const short = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** @type {Tab} */
export const fitTab = { id: "fit", Label: () => "Fit", size: "full", Tools: SaveButton, Body: Fit };

function Fit() {
  const [{ calibration }, market] = [useApp().fit, useMarket()];
  const found = calibration.value;
  if (!market.stores_with_sales) {
    return html`<p class="empty">
      <span>
        To see how well the model predicts your stores, load their sales with <code>candy import stores FILE</code>
      </span>
    </p>`;
  }
  if (calibration.error) return html`<p class="empty">${calibration.error.message}</p>`;
  if (!found) return html`<${Waiting}>Fitting, with each group of stores held out in turn…<//>`;
  const [unsaved = "No fit is saved yet."] = messagesOf(found.caveats, /^not_the_saved_fit$/);
  const { next_door_loss_low: low, next_door_loss_high: high } = found;
  const errors = [
    ["Median error of the model", html`<strong>${percent(found.median_error)}</strong>`],
    ["Of a population regression", percent(found.baselines.population_regression)],
    ["Of the chain average", percent(found.baselines.chain_average)],
    [`Lost to a twin next door (${BASES[found.next_door_basis]})`, percent(found.next_door_loss)],
    ...(low === null || high === null
      ? []
      : [["Its 80% range", `${percent(low, 0)} to ${percent(high, 0)}`]]),
  ];
  const parameters = found.parameters.map(({ name, value, before, held_because, basis }) => [
    titled(name),
    short.format(before),
    held_because ? html`<span class="hint" title=${held_because}>held</span>` : short.format(value),
    held_because ? "" : BASES[basis],
  ]);
  return html`<div id="fit" class=${classes("fit panes", !calibration.fresh && "stale")}>
    <div class="stack scroll" tabindex="0">
      <p class="hint" id="fit-status">${found.saved ? "This is the saved fit." : unsaved}</p>
      <p class="verdict ${found.beats_average ? "good" : "weak"}">${found.verdict}</p>
      <${Facts} rows=${errors} />
      <${Hints} lines=${messagesOf(found.caveats, OWN_CAVEATS)} />
    </div>
    <${ActualAgainstPredicted} found=${found} />
    <div class="scroll" tabindex="0">
      <${Table} head=${["Parameter", "Before", "Fitted", "Basis"]} rows=${parameters} />
    </div>
  </div>`;
}

/** @param {{found: Calibration}} props */
function ActualAgainstPredicted({ found: { stores, range_low, range_high } }) {
  const tray = useSizeOf("side");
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
  return html`<figure>
    <figcaption class="hint">Actual (up) against predicted, and 80% range</figcaption>
    <${Chart} label="Actual against predicted sales of ${counted(stores.length, "store")}"
      width=${Math.max(212, tray.width / 3)}
      height=${Math.max(110, Math.min(tray.height - 76, 220))}
      maxX=${top} maxY=${most} ticks=${ticks.map((at) => [at, shortDollars(at)])} marks=${marks} />
  </figure>`;
}

function SaveButton() {
  const { fit, offers, dialog } = useApp();
  const found = fit.calibration.fresh;
  if (!found || found.saved || !offers("apply_calibration")) return null;
  const confirm = () => {
    dialog.value = {
      title: "Replace the saved fit?",
      body: html`<${ConfirmReplacing} found=${found} />`,
    };
  };
  return html`<${Button} class="quiet"
    title="Write it to the market's settings, for every later result"
    off=${fit.saving.value} onClick=${found.replaces ? confirm : () => fit.save(found)}>
    ${fit.saving.value ? "Saving…" : "Save this fit"}
  <//>`;
}

/** @param {{found: Calibration}} props */
function ConfirmReplacing({ found }) {
  const { fit, dialog } = useApp();
  /** @param {boolean} replace */
  const answer = (replace) => () => {
    dialog.value = null;
    if (replace) fit.save(found);
  };
  const now = `${counted(found.stores.length, "store")}, with a median error of ${percent(found.median_error)}`;
  return html`<div class="stack account">
    <p>The market has ${found.replaces}. The one on screen is a fit to ${now}.</p>
    <div class="wrapping">
      <${Button} onClick=${answer(true)}>Replace it<//>
      <${Button} onClick=${answer(false)}>Keep the saved fit<//>
    </div>
  </div>`;
}
