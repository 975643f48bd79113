/** "Fit": how well the model predicts each of our stores' sales, without having seen them. */

/** @import { Worded } from "../api/types.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { Calibration } from "./state.js" */
import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { Button, Select } from "../ui/controls.js";
import { Hints } from "../ui/figures.js";
import { classes, counted, messagesOf, percent, signedPercent } from "../ui/format.js";
import { Missing } from "../ui/missing.js";
import { Progress } from "../ui/progress.js";
import { Words } from "../ui/words.js";
import { ActualAgainstPredicted } from "./scatter.js";

const OWN_CAVEATS =
  /^(stores_left|outlying|weak_fit|narrow_lead|simple_rule|few_stores|cannot_rank)/;

/** @type {Tab} */
export const fitTab = {
  id: "fit",
  Label: () => "Fit",
  size: "full",
  Tools: SaveButton,
  Body: Fit,
  printables: ({ fit }) => [
    { title: "Fit report", operation: "calibrate", args: fit.calibration.freshArgs },
  ],
};

function Fit() {
  const [{ calibration }, market] = [useApp().fit, useMarket()];
  if (!market.stores_with_sales) {
    return html`<${Missing} kind="stores" action="Load stores with their sales">
      With a year's sales for each of your stores, the model is fitted to them, and tested on stores
      that it never saw. Until then, its dollars rest on assumptions.
    <//>`;
  }
  const found = !calibration.error && calibration.value;
  return html`
    <${Progress} of=${calibration}>Fitting, with each group of stores held out in turn…<//>
    ${found && html`<${Findings} found=${found} />`}`;
}

/** @param {{found: Worded<"calibrate">}} props */
function Findings({ found }) {
  const { calibration } = useApp().fit;
  const [unsaved = "No fit is saved yet."] = messagesOf(found.caveats, /^not_the_saved_fit$/);
  return html`<div id="fit" class=${classes("scroll aside halves", !calibration.fresh && "stale")}>
    <div class="stack top">
      <p class="verdict ${found.beats_average ? "good" : "weak"}">${found.verdict}</p>
      <p class="hint" id="fit-status">${found.saved ? "This is the saved fit." : unsaved}</p>
      <${ActualAgainstPredicted} found=${found} />
      <${LeftOut} found=${found} />
      <${Hints} lines=${messagesOf(found.caveats, OWN_CAVEATS)} />
    </div>
    <${Words} blocks=${found.words.filter(({ text }) => text !== found.verdict)} />
  </div>`;
}

/** @param {{found: Calibration}} props */
function LeftOut({ found }) {
  const { leaveOut } = useApp().fit;
  const ids = /** @type {string[]} */ (found.options.leave_out ?? []);
  const off = (/** @type {{error: number}} */ { error }) => Math.abs(Math.log(1 + error));
  const options = found.stores
    .toSorted((one, other) => off(other) - off(one))
    .map(({ id, name, error }) => [id, `${name || id} (${signedPercent(error, 0)})`]);
  const putBack = found.left_out
    .filter(({ id }) => ids.includes(id))
    .map(
      ({ id, name }) => html`<${Button} class="small" icon="undo"
        onClick=${() => leaveOut(ids.filter((one) => one !== id))}>Put ${name || id} back<//>`,
    );
  return html`
    <${Select} label="Leave out a store that is unlike the rest, such as one in an airport" value=""
      options=${[["", "Choose a store, the furthest off first"], ...options]}
      onChoose=${(/** @type {string} */ id) => id && leaveOut([...ids, id])} />
    ${putBack.length > 0 && html`<div class="wrapping">${putBack}</div>`}`;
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
  return html`<${Button} class="primary" title="Every later result will use it"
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
