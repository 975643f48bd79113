/** A market of a town, a county, a state or a ZIP code, for a chain that has no stores there yet. */

/** @import { InputChange } from "../ui/controls.js" */
/** @import { Draft } from "./state.js" */
import { useApp } from "../context.js";
import { NewMarketFields } from "../importing/new-market.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, Field, Select } from "../ui/controls.js";
import { Progress } from "../ui/progress.js";

const KINDS = { state: "State", county: "County", place: "Town", zip: "ZIP code", point: "Point" };
const RADII = [
  ["15", "15 km (9 miles)"],
  ["30", "30 km (19 miles)"],
  ["50", "50 km (31 miles)"],
  ["100", "100 km (62 miles)"],
  ["200", "200 km (124 miles)"],
];

export function PlaceCard() {
  const draft = useApp().start.draft.value;
  return html`<section class="way stack" id="place">
    ${draft ? html`<${Confirm} draft=${draft} />` : html`<${Search} />`}
  </section>`;
}

function Search() {
  const { start, answered } = useApp();
  const { query, areas } = start;
  const found = (query.value.trim()[1] && areas.value?.areas) || [];
  /** @param {Draft["area"]} area */
  function pick(area) {
    start.pick(area);
    focusSoon("#place input");
  }
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    query.value = currentTarget.value;
  }
  /** @param {Event} event */
  async function onSubmit(event) {
    event.preventDefault();
    await answered([areas]);
    if (areas.fresh?.areas.length) pick(areas.fresh.areas[0]);
  }
  /** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
  function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [...event.currentTarget.querySelectorAll("input, button")];
    const next = stops[stops.indexOf(/** @type {Element} */ (event.target)) + step];
    /** @type {HTMLElement | undefined} */ (next)?.focus();
  }
  return html`
    <h3>Or name a place</h3>
    <p>No stores there yet? The people and incomes of the whole US are built in.</p>
    <form class="stack place-search" onSubmit=${onSubmit} onKeyDown=${onKeyDown}>
      <${Field} label="A town, county, state or ZIP code">
        <input type="text" autocomplete="off" maxlength="100" placeholder="Such as Boise, ID"
          value=${query.value} onInput=${onInput} />
      <//>
      ${
        found.length > 0 &&
        html`<ul class="areas-found sheet raised">
          ${found.map(
            (area) => html`<li key=${area.name + area.kind}>
              <button type="button" class="spread" onClick=${() => pick(area)}>
                ${area.name}<span class="hint">${KINDS[area.kind]}</span>
              </button>
            </li>`,
          )}
        </ul>`
      }
      <p class="hint" role="status">
        ${areas.fresh?.areas.length === 0 && "No US town, county, state or ZIP code has that name."}
      </p>
    </form>`;
}

/** @param {{draft: Draft}} props */
function Confirm({ draft }) {
  const { start, marketCalled } = useApp();
  const { making } = start;
  const taken = !making.busy && marketCalled(draft.name);
  /** @param {Partial<Draft>} changes */
  function change(changes) {
    making.forgetError();
    start.draft.value = { ...draft, ...changes };
  }
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    start.make(draft);
  }
  function back() {
    start.draft.value = null;
    focusSoon("#place input");
  }
  return html`<form class="stack" onSubmit=${onSubmit}>
    <h3>${draft.area.argument === "around" ? "Around " : ""}${draft.area.name}</h3>
    <${NewMarketFields} name=${draft.name} trade=${draft.trade} onChange=${change} />
    ${
      draft.area.argument === "around" &&
      html`<${Select} label="How far around it" value=${draft.km} options=${RADII}
        onChoose=${(/** @type {string} */ km) => change({ km })} />`
    }
    <div class="wrapping">
      <button type="submit" class="button primary" aria-disabled=${making.busy || null}>
        Make the market
      </button>
      <${Button} off=${making.busy} onClick=${back}>Another place<//>
      ${taken && html`<${Button} onClick=${() => start.open(taken)}>Open the one of that name<//>`}
    </div>
    <${Progress} of=${making}>Making the market…<//>
  </form>`;
}
