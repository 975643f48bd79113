/** The whole page: which panel goes where, and the keys that work everywhere. */

import { useApp } from "../context.js";
import { ImportDialog } from "../importing/dialog.js";
import { FileDrop } from "../importing/drop.js";
import { MapPanel } from "../map/panel.js";
import { OutcomeStrip } from "../outcome/strip.js";
import { html, useLayoutEffect } from "../preact.js";
import { TrustStrip } from "../screening/validation.js";
import { StartScreen } from "../start/screen.js";
import { useWindowEvent } from "../ui/browser.js";
import { Tabs } from "../ui/tabs.js";
import { Dialog } from "./dialog.js";
import { Notices } from "./notices.js";
import { ScenarioBar } from "./scenario-bar.js";
import { Toolbar } from "./toolbar.js";

export function Page() {
  const { starting, toast } = useApp();
  return html`
    <${starting.value ? StartScreen : Dashboard} />
    <div id="toast" role="status">${toast.value && html`<p>${toast.value.text}</p>`}</div>
    <${Dialog} /><${ImportDialog} /><${FileDrop} />`;
}

function Dashboard() {
  const { market, isScreening, layout, tab, feeds, unreadLink } = useApp();
  const title = market.value?.title;
  const busy = unreadLink.value !== null || feeds.busy.value;
  useShortcuts();
  useLayoutEffect(() => {
    document.title = title ? `${title} · Candy Engine` : "Candy Engine";
  }, [title]);
  return html`
    <header>
      <${Toolbar} />
      <section id="outcome" aria-label="Outcome">
        ${isScreening.value ? market.value && html`<${TrustStrip} />` : html`<${OutcomeStrip} />`}
      </section>
    </header>
    <main aria-busy=${busy}
      data-focus=${layout.value.focus} data-panel=${tab.value.size}>
      <${Notices} />
      <${Panel} />
      <${MapPanel} />
    </main>`;
}

function Panel() {
  const { market, question, tab, show } = useApp();
  const { asks, tabs } = question.value;
  return html`<section id="side" class="column" aria-labelledby="question">
    <h2 id="question">${asks}</h2>
    <${Tabs} label=${asks} tabs=${tabs} open=${tab.value} onOpen=${show}
      ready=${market.value !== null} />
    ${question.value.id !== "data" && html`<${ScenarioBar} />`}
  </section>`;
}

function useShortcuts() {
  const { placing, previewing, question, undo, redo } = useApp();
  useWindowEvent("keydown", (event) => {
    if (document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") placing.value = null;
    // Data has a history of its own, and a change to the scenario would pass unseen there.
    if (question.value.id === "data") return;
    // In a text box, these keys undo the typing.
    const typing = /** @type {Element} */ (event.target).matches("[type=text], [type=number]");
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    if (typing || previewing.value || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo)();
  });
}
