/** "Fit": how well the model predicts our own stores' sales, each one unseen. */

/** @import { Feed } from "../api/feed.js" */
/** @import { Tab } from "../ui/controls.js" */
/** @import { Calibration, Fitted } from "./types.js" */
import { call } from "../api/client.js";
import { answered, feed, isScreening, market, offers } from "../state/data.js";
import { changed, set, state } from "../state/store.js";
import { chart, pathOf, roundStep } from "../ui/chart.js";
import { button, facts, table, waiting } from "../ui/controls.js";
import { byId, h } from "../ui/dom.js";
import { counted, money, percent, roundMoney, titled } from "../ui/format.js";
import { dialog, showDialog, toast } from "../ui/messages.js";

const OWN_CAVEATS =
  /^(stores_left|outlying|weak_fit|narrow_lead|simple_rule|few_stores|cannot_rank)/;
const short = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** A fit is slow, so it waits for the tab to open, and is then kept. */
let wantedFor = "";
let saving = false;

/** @type {Feed<Calibration>} */
const fit = feed(
  "calibrate",
  () => {
    if (state.layout.tray === "fit" && !isScreening()) wantedFor = state.view.market;
    const wanted = wantedFor === state.view.market && market.value?.stores_with_sales;
    return wanted ? { market: wantedFor, saved: market.value?.has_fit } : null;
  },
  { inline: true },
);

/** @type {Tab} */
export const fitTab = { id: "fit", label: () => "Fit", tools: saveButton, body };

function body() {
  const found = fit.value;
  if (!market.value) return null;
  if (!market.value.stores_with_sales) {
    const command = h("code", {}, "candy import stores FILE");
    const words = ["To see how well the model predicts your stores, load their sales with "];
    return h("p.empty", {}, h("span", {}, words, command));
  }
  if (fit.error) return h("p.empty", {}, fit.error.message);
  if (!found) return waiting("Fitting, with each store left out in turn…");
  const notes = found.caveats.filter(({ code }) => OWN_CAVEATS.test(code));
  const { chain_average, population_regression } = found.baselines;
  return h(
    "div.fit",
    { id: "fit", class: fit.fresh ? null : "stale" },
    h(
      "div.stack.scroll",
      { tabindex: 0 },
      h("p.hint", { id: "fit-status" }, status(found)),
      h("p.verdict", { class: found.beats_average ? "good" : "weak" }, found.verdict),
      facts([
        ["Median error of the model", h("strong", {}, percent(found.median_error))],
        ["Of a population regression", percent(population_regression)],
        ["Of the chain average", percent(chain_average)],
      ]),
      notes.map(({ message }) => h("p.hint", {}, message)),
    ),
    plot(found),
    h("div.scroll", { tabindex: 0 }, parameters(found)),
  );
}

/** @param {Calibration} found */
function status({ saved, caveats }) {
  const differs = caveats.find(({ code }) => code === "not_the_saved_fit");
  return saved ? "This is the saved fit." : (differs?.message ?? "No fit is saved yet.");
}

/** @param {Calibration} found */
function plot({ stores, range_low, range_high }) {
  const most = Math.max(...stores.flatMap(({ actual, predicted }) => [actual, predicted]));
  const step = roundStep(most / 3);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
  const top = Math.max(...ticks);
  const { clientWidth, clientHeight } = byId("tray");
  /** Where a line through 0 of this slope leaves the chart. @param {number} slope */
  const end = (slope) => [Math.min(top, top / slope), Math.min(top, top * slope)];
  const band = [[0, 0], end(range_low), [top, top], end(range_high)];
  return h(
    "figure",
    {},
    h("figcaption.hint", {}, "Actual (up) against predicted, and 80% range"),
    chart({
      label: `Actual against predicted sales of ${counted(stores.length, "store")}`,
      width: Math.max(212, clientWidth / 3),
      height: Math.max(110, Math.min(clientHeight - 76, 220)),
      span: [0, top],
      most,
      ticks: ticks.map((at) => [at, roundMoney(at)]),
      marks: (x, y) => [
        h("path.range", { d: pathOf(band.map(([across, up]) => [x(across), y(up)])) }),
        h("line.even", { x1: x(0), y1: y(0), x2: x(top), y2: y(top) }),
        stores.map((store) =>
          h(
            "circle",
            { cx: x(store.predicted), cy: y(store.actual), r: 3 },
            h("title", {}, said(store)),
          ),
        ),
      ],
    }),
  );
}

/** @param {Fitted} store */
function said({ id, name, actual, predicted }) {
  return `${name || id}: sold ${money(actual)}, predicted ${money(predicted)}`;
}

/** @param {Calibration} found */
function parameters(found) {
  const rows = found.parameters.map(({ name, value, before, held_because }) => [
    titled(name),
    short.format(before),
    held_because ? h("span.hint", { title: held_because }, "held") : short.format(value),
  ]);
  return table(["Parameter", "Before", "Fitted"], rows);
}

function saveButton() {
  const found = fit.fresh;
  if (!found || found.saved || !offers("apply_calibration")) return null;
  const title = "Write it to the market's settings, for every later result";
  const press = () => (found.replaces ? confirmReplacing(found) : save(found));
  return button(saving ? "Saving…" : "Save this fit", press, {
    class: "quiet",
    title,
    off: saving,
  });
}

/** @param {Calibration} found */
function confirmReplacing(found) {
  const replace = () => {
    dialog.close();
    save(found);
  };
  const now = `${counted(found.stores.length, "store")}, with a median error of ${percent(found.median_error)}`;
  showDialog(
    "Replace the saved fit?",
    h(
      "div.stack.account",
      {},
      h("p", {}, `The market has ${found.replaces}. The one on screen is a fit to ${now}.`),
      h(
        "div.answers",
        {},
        button("Replace it", replace),
        button("Keep the saved fit", () => dialog.close()),
      ),
    ),
  );
}

/** @param {Calibration} found */
async function save(found) {
  saving = true;
  // A fit may have been saved from a terminal since this one was made.
  market.refresh();
  changed();
  try {
    await answered([]);
    if (market.fresh?.build !== found.build) {
      throw market.error ?? new Error("The market has changed since. Look at its fit again first.");
    }
    await call("apply_calibration", fit.args);
    toast("The fit is saved in the market");
    market.refresh(); // its new build then has everything else asked for again
  } catch (error) {
    set({
      notice: { title: "The fit was not saved.", lines: [/** @type {Error} */ (error).message] },
    });
  }
  saving = false;
  changed();
}
