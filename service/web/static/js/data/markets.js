/** Renaming and deleting the market, and bringing back one that was deleted. */

import { useApp } from "../context.js";
import { html, useSignal } from "../preact.js";
import { Button, Field } from "../ui/controls.js";
import { Progress } from "../ui/progress.js";
import { confirm } from "./confirm.js";
import { useReading } from "./state.js";

const TIMES = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const when = (time) => TIMES.format(new Date(time));

/** @param {{isExample: boolean}} props */
export function MarketName({ isExample }) {
  const app = useApp();
  const { data, offers, openMarket } = app;
  const market = data.name.value;
  const name = useSignal(market);
  if (!offers("rename_market") || isExample) return null;
  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    event.preventDefault();
    data.rename(name.value);
  }
  async function act() {
    const gone = await data.saving.run("delete_market", { market });
    if (!gone) return;
    openMarket(gone.open_next);
    data.done.value = { market: gone.open_next, text: `Deleted ${market}.`, deleted: gone };
  }
  const text = "It is kept whole, and you can bring it back from Deleted markets, under Settings.";
  const remove = () => confirm(app, `Delete ${market}?`, "Delete the market", { text, act });
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onInput({ currentTarget }) {
    name.value = currentTarget.value;
  }
  return html`<details class="data-fold">
    <summary>Rename or delete this market</summary>
    <form class="aside stack top" onSubmit=${onSubmit}>
      <${Field} label="Name of the market">
        <input type="text" value=${name.value} required autocomplete="off" onInput=${onInput} />
      <//>
      <p class="hint">Letters, digits and hyphens. Links that hold the old name stop working.</p>
      <div class="wrapping">
        <button class="button" type="submit">Rename</button>
        <${Button} icon="bin" off=${data.saving.busy} onClick=${remove}>Delete this market<//>
      </div>
    </form>
  </details>`;
}

/** It is empty while no market is deleted, so any screen can hold it. */
export function DeletedMarkets() {
  const { data, offers } = useApp();
  const markets = useReading(data.deleted)?.markets ?? [];
  if (!markets.length || !offers("restore_market")) return null;
  return html`<details class="data-fold" id="deleted-markets">
    <summary>Deleted markets (${markets.length})</summary>
    <ul class="rows data-list">
      ${markets.map(
        ({ number, name, time }) => html`<li key=${number} class="spread">
          <div><strong>${name}</strong><span class="hint">Deleted ${when(time)}</span></div>
          <${Button} class="small" off=${data.restoring.busy} aria-label="Restore ${name}"
            onClick=${() => data.restore({ market: name, number })}>Restore<//>
        </li>`,
      )}
    </ul>
    <div class="data-status"><${Progress} of=${data.restoring}>Restoring…<//></div>
  </details>`;
}
