/** The step that fits the model to our stores' sales. The Fit tab has the details. */

import { useApp, useMarket } from "../context.js";
import { ActualAgainstPredicted } from "../fit/scatter.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { Progress } from "../ui/progress.js";
import { Status, StepFrame, stepTab, useNext } from "./step.js";

export const fitStep = stepTab("fit", "Fit", Fit);

const TITLE = "How well does the model know your stores?";

function Fit() {
  const [{ fit, setup, show, notice }, market] = [useApp(), useMarket()];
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
  async function save() {
    if (!found) return;
    notice.value = null;
    await fit.save(found);
    if (!notice.value) next();
  }
  const verb = found?.replaces ? "Replace the saved fit" : "Use this fit";
  const action =
    found &&
    !found.saved &&
    html`<${Button} class="primary" off=${fit.saving.value} onClick=${save}>
      ${fit.saving.value ? "Saving…" : `${verb} and continue`}
    <//>`;
  return html`<${StepFrame} step="fit" title=${TITLE} action=${action}>
    <${Progress} of=${fit.calibration}>Fitting, and testing on stores that it has not seen…<//>
    ${
      found &&
      html`
        <p class="verdict ${found.beats_average ? "good" : "weak"}">${found.verdict}</p>
        ${
          !market.competitors.length &&
          html`<${Status} done=${false}>It knows of no competitors. Fit it again once it does.<//>`
        }
        <${ActualAgainstPredicted} found=${found} />
        <div><${Button} class="small" onClick=${() => show("fit")}>See the details<//></div>`
    }
  <//>`;
}
