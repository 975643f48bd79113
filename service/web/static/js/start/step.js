/** What the steps share: a tab's label, the frame of its body, and the way back into them. */

/** @import { Children } from "../preact.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { Step } from "./setup.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { classes } from "../ui/format.js";
import { Icon } from "../ui/icons.js";
import { STEPS } from "./setup.js";

/** @param {Step} step @param {string} label @param {Tab["Body"]} Body @returns {Tab} */
export function stepTab(step, label, Body) {
  function Label() {
    const { market, setup } = useApp();
    const isDone = market.value && !setup.missing.value[step];
    const mark = isDone
      ? html`<span class="step-mark done" role="img" aria-label="Done:"><${Icon} name="check" /></span>`
      : html`<span class="step-mark">${STEPS.indexOf(step) + 1}</span>`;
    return html`${mark}${label}`;
  }
  return { id: `setup-${step}`, Label, Body, size: "wide", needs: "set_market" };
}

/** Go on to the step after this one. @param {Step} step */
export function useNext(step) {
  const { go } = useApp().setup;
  return () => go(STEPS[STEPS.indexOf(step) + 1]);
}

/**
 * `action` is the button that completes the step, if it takes one.
 * @param {{step: Step, title: string, action?: Children, children: Children}} props
 */
export function StepFrame({ step, title, action, children }) {
  const { missing } = useApp().setup;
  const [isDone, next] = [!missing.value[step], useNext(step)];
  return html`<div class="scroll" tabindex="0">
    <div class="step stack">
      <h3 id="step-title" tabindex="-1">${title}</h3>
      ${children}
      <div class="wrapping onward">
        ${action}
        ${
          step !== STEPS.at(-1) &&
          html`<${Button} class=${classes(isDone && !action && "primary")} onClick=${next}>
            ${isDone && !action ? "Continue" : "Skip for now"}
          <//>`
        }
      </div>
    </div>
  </div>`;
}

/** @param {{done: boolean, children: Children}} props */
export const Status = ({ done, children }) =>
  html`<p class=${classes("status", done && "done")}>
    <${Icon} name=${done ? "check" : "info"} /><span>${children}</span>
  </p>`;

/** In the top row for as long as something is missing. */
export function SetupButton() {
  const { applies, isOpen, todo, missing, go } = useApp().setup;
  const steps = todo.value;
  if (!applies.value || !(steps.length || isOpen.value)) return null;
  return html`<button id="ask-setup" class="question" type="button"
    title=${steps.map((step) => `${missing.value[step]}.`).join(" ")}
    aria-current=${isOpen.value ? "page" : null} onClick=${() => go(steps[0] ?? "plan")}>
    Set up${steps.length > 0 && html`<span class="count to-do">${steps.length}<span class="wide-only"> to do</span></span>`}
  </button>`;
}
