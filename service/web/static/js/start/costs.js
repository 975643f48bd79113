/** The step that turns sales into profit: the margin, and what a store costs. */

/** @import { Result } from "../api/types.js" */
/** @import { InputChange } from "../ui/controls.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Waiting } from "../ui/figures.js";
import { Progress } from "../ui/progress.js";
import { StepFrame, stepTab, useNext } from "./step.js";

/** @typedef {Result<"market_settings">["groups"][number]["settings"][number]} Setting */

export const costsStep = stepTab("costs", "Costs", Costs);

function Costs() {
  const { view, setup } = useApp();
  const { costs, typed, saving, missing } = setup;
  const next = useNext("costs");
  const every = costs.value.flatMap((group) => group.settings);
  const changed = every.filter((one) => (typed.value[one.key] ?? own(one)).trim() !== own(one));

  /** @param {Event} event */
  async function onSubmit(event) {
    event.preventDefault();
    if (!changed.length) return;
    const settings = Object.fromEntries(changed.map((one) => [one.key, sent(one, typed.value)]));
    if (!(await saving.run("set_market", { market: view.value.market, settings }))) return;
    typed.value = {};
    next();
  }
  const action =
    (changed.length > 0 || missing.value.costs) &&
    html`<button type="submit" form="costs" class="button primary"
      aria-disabled=${saving.busy || !changed.length || null}>Save and continue</button>`;
  const hasFormats = costs.value.length > 2;
  return html`<${StepFrame} step="costs" title="What does a store cost, and earn?" action=${action}>
    <p>These turn sales into profit and payback. Type them as you would say them: 35%, 900k, $1.2M.</p>
    ${!every.length && html`<${Waiting}>Reading the settings…<//>`}
    <form id="costs" class="costs" onSubmit=${onSubmit}>
      ${costs.value.map((group, at) => [
        hasFormats && at > 0 && html`<strong class="across">${group.label}</strong>`,
        group.settings.map((one) => html`<${Figure} key=${one.key} setting=${one} />`),
      ])}
    </form>
    <${Progress} of=${saving}>Saving…<//>
  <//>`;
}

/** An example is shown as a hint, and not as if the user had typed it. @param {Setting} setting */
const own = ({ origin, text }) => (origin === "own" ? text : "");

/** Nobody means a margin of 3,500% by 35. @param {Setting} setting @param {Record<string, string>} typed */
function sent({ key, kind }, typed) {
  const text = typed[key].trim();
  return kind === "share" && Number(text) > 1 ? `${text}%` : text;
}

/** @param {{setting: Setting}} props */
function Figure({ setting }) {
  const { typed, saving } = useApp().setup;
  const { key, label, meaning, text, origin } = setting;
  const id = key.replace(/\W/g, "-");
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    saving.forgetError();
    typed.value = { ...typed.value, [key]: currentTarget.value };
  }
  const standsIn = origin !== "own" && text && `Until you give it, ${text} stands in.`;
  return html`<div class="field">
    <label for=${id}><strong>${label}</strong></label>
    <input id=${id} type="text" autocomplete="off" maxlength="24" aria-describedby="${id}-hint"
      value=${typed.value[key] ?? own(setting)} onInput=${onInput} />
    <span id="${id}-hint">${meaning} ${standsIn}</span>
  </div>`;
}
