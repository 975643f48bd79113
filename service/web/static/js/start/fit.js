/** The step that fits the model to our stores' sales. The Fit tab has the details. */

import { useApp, useMarket } from "../context.js";
import { ActualAgainstPredicted } from "../fit/scatter.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { Progress } from "../ui/progress.js";
import { Status, StepFrame, stepTab, useNext } from "./step.js";

export const fitStep = stepTab("fit", "Fit", Fit);

const TITLE = "How well does the model know your stores?";
const WEAK =
  "With this fit, new stores are given as an index, where your average store sells 100, and not in dollars. Floor areas, and traits such as parking, often improve it.";

function Fit() {
  const [{ fit, setup, show }, market] = [useApp(), useMarket()];
  const next = useNext("fit");
  if (!market.stores_with_sales) {
    return html`<${StepFrame} step="fit" title=${TITLE}>
      <${Status} done=${false}>There are no sales to fit the model to.<//>
      <p>
        You can plan without a fit. The plan then tells better places from worse ones by usual
        shopping habits, and its dollars are no forecast.
      </p>
      <div><${Button} onClick=${() => setup.go("stores")}>Add stores with their sales<//></div>
    <//>`;
  }
  const found = fit.calibration.fresh;
  const { saving } = setup;
  async function save() {
    if (await saving.run("apply_calibration", { ...fit.calibration.args })) next();
  }
  const verb = found?.replaces ? "Replace the saved fit" : "Use this fit";
  const action =
    found &&
    !found.saved &&
    !saving.busy &&
    html`<${Button} class="primary" onClick=${save}>${verb} and continue<//>`;
  return html`<${StepFrame} step="fit" title=${TITLE} action=${action}>
    <${Progress} of=${fit.calibration}>Fitting, and testing on stores that it has not seen…<//>
    <${Progress} of=${saving}>Saving the fit…<//>
    ${
      found &&
      html`
        <p class="verdict ${found.beats_average ? "good" : "weak"}">${found.verdict}</p>
        ${!found.beats_average && html`<p>${WEAK}</p>`}
        ${
          !market.competitors.length &&
          html`<${Status} done=${false}>It knows of no competitors. Fit it again once it does.<//>`
        }
        <${ActualAgainstPredicted} found=${found} />
        <div><${Button} class="small" onClick=${() => show("fit")}>See the details<//></div>`
    }
  <//>`;
}
