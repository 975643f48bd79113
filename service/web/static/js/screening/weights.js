import { useApp, useMarket } from "../context.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, Select, Slider } from "../ui/controls.js";
import { percent, titled } from "../ui/format.js";

const NEW_WEIGHT = 0.2;
const STEP = 0.01;

/**
 * A link's weights may be on any scale, and only their ratios count. A slider's end cannot follow
 * the largest, as it would then move under the hand that drags it.
 * @param {Record<string, number>} weights
 */
function onScale(weights) {
  const most = Math.max(1, ...Object.values(weights));
  return Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, weight / most]));
}

/** A slider for each of the overlay's criteria. */
export function Weights() {
  const [{ screening, view, preview, commit }, { criteria, fields }] = [
    useApp(),
    useMarket().screening,
  ];
  const own = Object.fromEntries(criteria.map(({ field, weight }) => [field, weight]));
  const weights = onScale(view.value.weights ?? own);
  const total = Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  const ranking = screening.shownRanking.value;
  const described = [...criteria, ...(ranking && "criteria" in ranking ? ranking.criteria : [])];
  /** @param {string} name @param {number} to */
  function changed(name, to) {
    const othersWeigh = Object.entries(weights).some(([one, weight]) => one !== name && weight);
    // The last criterion cannot be switched off, as nothing would be left to rank by.
    return { weights: { ...weights, [name]: to || othersWeigh ? to : STEP } };
  }
  const rows = Object.entries(weights).map(([name, weight]) => {
    const low = described.find(({ field }) => field === name)?.prefer === "low";
    const [id, share] = [`weight-${name}`, percent(weight / total, 0)];
    return html`<div class="weight" key=${name}>
      <label for=${id}>
        ${titled(fields[name] ?? name)}${low && html`<span class="hint"> less is better</span>`}
      </label>
      <${Slider} id=${id} value=${weight} min="0" max="1" step=${STEP}
        aria-valuetext=${share}
        onSlide=${(/** @type {number} */ to) => preview(changed(name, to))}
        onCommit=${(/** @type {number} */ to) => commit(changed(name, to), id)} />
      <span class="amount">${share}</span>
    </div>`;
  });
  const unused = Object.entries(fields).flatMap(([name, label]) =>
    name in weights ? [] : [[name, titled(label)]],
  );
  /** @param {string} name */
  function add(name) {
    commit(changed(name, NEW_WEIGHT));
    focusSoon(`#weight-${CSS.escape(name)}`);
  }
  const adder = html`<${Select} aria-label="Add a criterion" value="" onChoose=${add}
    options=${[["", "Add a criterion…"], ...unused]} />`;
  return html`<div class="weights" role="group" aria-label="The overlay's weights">
    ${rows}
    <div class="tools inline">
      ${unused.length > 0 && adder}
      <${Button} class="quiet" title="Restore the market's own weights" off=${!view.value.weights}
        onClick=${() => commit({ weights: null })}>Restore<//>
    </div>
  </div>`;
}
