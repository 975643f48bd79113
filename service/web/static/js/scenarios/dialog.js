/** The dialog of saved scenarios: save this one, and open, compare or delete the others. */

/** @import { App } from "../app.js" */
/** @import { InputChange } from "../ui/controls.js" */
/** @import { Saved } from "./state.js" */
import { useApp } from "../context.js";
import { isUnfitted } from "../market/trust.js";
import { actsOf } from "../plan/wording.js";
import { html, useSignal } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, Checkbox, Field, IconButton } from "../ui/controls.js";
import { amount, Refusal, Waiting } from "../ui/figures.js";
import { joined, signedIndex } from "../ui/format.js";
import { Comparison } from "./comparison.js";
import { TITLE } from "./state.js";

/** @param {App} app */
export function showScenarios({ scenarios, dialog }) {
  scenarios.status.value = {};
  scenarios.saved.clear();
  dialog.value = { title: TITLE, body: html`<${Scenarios} />`, size: "wide" };
}

function Scenarios() {
  const { scenarios, offers } = useApp();
  const { text, refusal, deleted } = scenarios.status.value;
  /** @param {Saved} scenario */
  function putBack(scenario) {
    scenarios.putBack(scenario);
    focusSoon("#scenario-name");
  }
  const readOnly = html`<p class="hint">This server saves no scenarios. Copy link keeps yours.</p>`;
  return html`
    ${offers("save_scenario") ? html`<${SaveForm} />` : readOnly}
    <p class="said inline" role="status">
      ${text}${deleted?.args && html`<${Button} class="small" onClick=${() => putBack(deleted)}>Put it back<//>`}
    </p>
    ${refusal && html`<${Refusal}>${refusal}<//>`}
    <${SavedList} />
    <${Comparison} />`;
}

/** Names that differ only in case or spacing are the same name. @param {string} name */
const normalized = (name) => name.normalize().trim().replace(/\s+/g, " ").toLowerCase();

function SaveForm() {
  const { scenarios, plan, view } = useApp();
  const form = useSignal({ name: "", note: "", withPlan: true });
  /** @param {Partial<typeof form.value>} changes */
  function update(changes) {
    form.value = { ...form.value, ...changes };
  }
  const wanted = normalized(form.value.name);
  const taken = scenarios.saved.value?.scenarios.find(({ name }) => normalized(name) === wanted);
  /** @param {boolean} overwrite */
  async function save(overwrite) {
    focusSoon("#scenario-name");
    if (await scenarios.save(form.value, overwrite)) update({ name: "", note: "" });
  }
  /** Enter never replaces a scenario: that takes its own button. @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    if (taken) focusSoon("#replace");
    else save(false);
  }
  /** @param {"name" | "note"} key */
  const bound = (key) => ({
    value: form.value[key],
    onInput: (/** @type {InputChange} */ event) => update({ [key]: event.currentTarget.value }),
  });
  const shown = plan.shown.value;
  const withPlan = html`<${Checkbox} checked=${form.value.withPlan}
    onToggle=${(/** @type {boolean} */ on) => update({ withPlan: on })}>
    ${shown ? `With the plan (${actsOf(shown)})` : "With the plan"}
  <//>`;
  const replace =
    taken &&
    html`<p class="said inline">
      “${taken.name}” exists already.
      <${Button} id="replace" class="small" onClick=${() => save(true)}>Replace it<//>
    </p>`;
  return html`<form class="saving" onSubmit=${onSubmit}>
    <${Field} label="Save this scenario as">
      <input id="scenario-name" type="text" autocomplete="off" maxlength="100" required autofocus
        ...${bound("name")} />
    <//>
    <${Field} label="Note">
      <input type="text" autocomplete="off" maxlength="2000" placeholder="Optional"
        ...${bound("note")} />
    <//>
    <button class="button primary" type="submit" aria-disabled=${taken && true}>Save</button>
    ${view.value.budget !== null && withPlan}${replace}
  </form>`;
}

function SavedList() {
  const { saved } = useApp().scenarios;
  const all = saved.value?.scenarios;
  if (!all && saved.error) return html`<p class="refusal">${saved.error.message}</p>`;
  if (!all) return html`<${Waiting}>Loading…<//>`;
  if (!all.length) return html`<p class="empty">None is saved in this market yet.</p>`;
  return html`<ul class="rows saved" id="saved">
    ${all.map((scenario) => html`<${SavedRow} key=${scenario.name} scenario=${scenario} />`)}
  </ul>`;
}

/** @param {{scenario: Saved}} props */
function SavedRow({ scenario }) {
  const { scenarios, offers } = useApp();
  const { name, note, summary, totals, problem } = scenario;
  const list = scenarios.saved.value;
  const [figure, measure] =
    list?.unit === "index"
      ? [signedIndex(scenario.net_new_index), "average store = 100"]
      : [totals && amount(totals.revenue), isUnfitted(list) ? "a year, unfitted" : "a year"];
  function remove() {
    scenarios.remove(scenario);
    focusSoon("#scenario-name");
  }
  const bin = html`<${IconButton} icon="bin" label="Delete ${name}" off=${scenarios.saved.busy}
    onClick=${remove} />`;
  return html`<li>
    <div class="row">
      <span class="naming">
        <strong class="name" title=${name}>${name}</strong>
        <span class="hint" title=${note}>${joined([summary, note])}</span>
      </span>
      ${totals && html`<span class="figures">${figure}<span class="hint">${measure}</span></span>`}
      <${Button} class="small" aria-label="Open ${name}" off=${!!problem}
        onClick=${() => scenarios.open(scenario)}>
        Open
      <//>
      ${offers("delete_scenario") && bin}
    </div>
    ${problem && html`<p class="refusal">${problem}</p>`}
  </li>`;
}
