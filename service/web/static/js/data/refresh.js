/** Fetching from the public sources: what will be asked of whom, and then its progress. */

import { useApp } from "../context.js";
import { html, useSignal } from "../preact.js";
import { Button, Checkbox } from "../ui/controls.js";
import { Hints, Refusal } from "../ui/figures.js";
import { Progress } from "../ui/progress.js";
import { SettingField } from "./setting.js";
import { useReading } from "./state.js";
import { Pending } from "./status.js";

/** A fetch goes on when this is out of sight. @param {{children: string}} props its heading */
export function RefreshFold({ children }) {
  const { data, offers } = useApp();
  return (
    offers("refresh_market") &&
    html`<details class="data-fold" id="refresh" open=${data.refreshed.value !== null}>
      <summary>${children}</summary>
      <div class="aside"><${Refresh} /></div>
    </details>`
  );
}

function Refresh() {
  const { data } = useApp();
  const { refreshing, refreshed, typed, name } = data;
  const found = useReading(data.settings);
  const withCensus = useSignal(false);
  if (!found) return html`<${Pending} of=${data.settings} />`;
  const plan = found.refresh;
  if (plan.problem) return html`<p>${plan.problem}</p>`;
  const kinds = found.groups
    .flatMap(({ settings }) => settings)
    .find(({ key }) => key === plan.setting);
  const only = plan.can_skip_census && !withCensus.value;
  const hasKinds = Boolean((typed.value[plan.setting] ?? kinds?.text)?.trim());
  const fetches = plan.fetches.filter(({ is_competitors }) => (is_competitors ? hasKinds : !only));
  const last = refreshed.value?.market === name.value ? refreshed.value : null;

  /** @param {boolean} competitors_only */
  async function start(competitors_only, accept_drop = false) {
    const [market, text] = [name.value, typed.value[plan.setting]];
    refreshed.value = { market, only: competitors_only, result: null };
    if (text !== undefined && !(await data.set({ [plan.setting]: text }, refreshing))) return;
    const result = await refreshing.run("refresh_market", {
      market,
      competitors_only,
      accept_drop,
    });
    refreshed.value = { market, only: competitors_only, result };
  }
  if (refreshing.busy) {
    return html`<${Progress} of=${refreshing}>Fetching for ${refreshed.value?.market}…<//>`;
  }
  if (last?.result && !last.result.saved) {
    return html`<div class="stack top refresh" role="alert">
      <p>${last.result.summary}</p>
      <ul>${last.result.drops.map((drop) => html`<li>${drop}</li>`)}</ul>
      <div class="wrapping">
        <${Button} onClick=${() => start(last.only, true)}>The fall is real: use the new figures<//>
        <${Button} class="primary" onClick=${() => {
          refreshed.value = { ...last, result: null };
        }}>Keep what I have<//>
      </div>
    </div>`;
  }
  return html`<div class="stack top refresh">
    ${
      last?.result &&
      html`<div role="status">
        <strong>${last.result.summary}</strong>
        <${Hints} lines=${last.result.caveats.map(({ message }) => message)} />
        ${last.result.not_fetched.map((cause) => html`<${Refusal}>Not fetched. ${cause}<//>`)}
      </div>`
    }
    ${kinds && html`<${SettingField} setting=${kinds} />`}
    ${
      plan.can_skip_census &&
      plan.fetches.some(({ is_competitors }) => !is_competitors) &&
      html`<${Checkbox} checked=${withCensus.value} onToggle=${(/** @type {boolean} */ on) => {
        withCensus.value = on;
      }}>Census figures and jobs too, which takes longer<//>`
    }
    ${
      fetches.length > 0 &&
      html`<ul aria-label="What will be fetched">
          ${fetches.map(({ what, holder, host }) => html`<li>${what}, from ${holder}${host && ` (${host})`}</li>`)}
        </ul>
        <div><${Hints} lines=${plan.notes} /></div>`
    }
    ${last && html`<${Progress} of=${refreshing} />`}
    <${Button} class="primary" icon="download" off=${!fetches.length} onClick=${() => start(only)}>
      Fetch
    <//>
  </div>`;
}
