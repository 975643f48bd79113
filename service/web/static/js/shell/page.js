/** The whole page: which panel goes where, and the keys that work everywhere. */

import { assumptionsTab } from "../assumptions/tab.js";
import { useApp } from "../context.js";
import { fitTab } from "../fit/tab.js";
import { forecastTab } from "../forecast/tab.js";
import { MapPanel } from "../map/panel.js";
import { Explore } from "../market/explore.js";
import { OutcomeStrip } from "../outcome/strip.js";
import { planTab } from "../plan/tab.js";
import { html, useLayoutEffect } from "../preact.js";
import { areasTab } from "../screening/areas.js";
import { agreementTab, TrustStrip, validationTab } from "../screening/validation.js";
import { useFileDrop } from "../sites/drop.js";
import { sitesTab } from "../sites/tab.js";
import { storesTab } from "../stores/tab.js";
import { supplyTab } from "../supply/tab.js";
import { useWindowEvent } from "../ui/browser.js";
import { IconButton } from "../ui/controls.js";
import { classes } from "../ui/format.js";
import { Tabs } from "../ui/tabs.js";
import { AllTables, TablesButton } from "./all-tables.js";
import { Dialog } from "./dialog.js";
import { Notices } from "./notices.js";
import { Toolbar } from "./toolbar.js";

const PLANNING = {
  side: [storesTab, planTab, sitesTab],
  tray: [supplyTab, forecastTab, assumptionsTab, fitTab],
};
const SCREENING = { side: [areasTab], tray: [validationTab, agreementTab] };

export function Page() {
  const { market, isScreening, layout, feeds, unreadLink, toast } = useApp();
  const [title, screening] = [market.value?.title, isScreening.value];
  const focus = screening && layout.value.focus === "tables" ? "normal" : layout.value.focus;
  const busy = unreadLink.value !== null || feeds.busy.value;
  const dropping = useFileDrop();
  useShortcuts();
  useLayoutEffect(() => {
    document.title = title ? `${title} · Candy Engine` : "Candy Engine";
  }, [title]);
  return html`
    <header>
      <${Toolbar} />
      <section id="outcome" aria-label="Outcome">
        ${screening ? market.value && html`<${TrustStrip} />` : html`<${OutcomeStrip} />`}
      </section>
    </header>
    <main class=${classes(dropping && "dropping")} data-focus=${focus} aria-busy=${busy}>
      <${Notices} />
      <${Explore} />
      <${MapPanel} />
      <section id="side" class="column" aria-label="Stores and planning"><${Side} /></section>
      <section id="tray" class="column" aria-label="Supply, forecast and assumptions">
        <${focus === "tables" ? AllTables : Tray} />
      </section>
    </main>
    <div id="toast" role="status">${toast.value && html`<p>${toast.value.text}</p>`}</div>
    <${Dialog} />`;
}

function Side() {
  const { market, isScreening, layout, arrange, undo, redo, canUndo, canRedo } = useApp();
  const onOpen = (/** @type {string} */ side) => arrange({ side });
  const own = isScreening.value
    ? { label: "Screening", tabs: SCREENING.side }
    : { label: "Stores and planning", tabs: PLANNING.side, openId: layout.value.side, onOpen };
  return html`<${Tabs} ...${own} ready=${market.value !== null}>
    <${IconButton} icon="undo" label="Undo" off=${!canUndo.value} onClick=${undo} data-repeats />
    <${IconButton} icon="redo" label="Redo" off=${!canRedo.value} onClick=${redo} data-repeats />
  <//>`;
}

function Tray() {
  const { market, isScreening, layout, arrange } = useApp();
  return html`<${Tabs}
    label="Details" tabs=${(isScreening.value ? SCREENING : PLANNING).tray}
    ready=${market.value !== null}
    openId=${layout.value.tray} onOpen=${(/** @type {string} */ tray) => arrange({ tray })}
  >${!isScreening.value && html`<${TablesButton} />`}<//>`;
}

function useShortcuts() {
  const { placing, previewing, undo, redo } = useApp();
  useWindowEvent("keydown", (event) => {
    if (document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") placing.value = null;
    // In a text box, these keys undo the typing.
    const typing = /** @type {Element} */ (event.target).matches("[type=text], [type=number]");
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    if (typing || previewing.value || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo)();
  });
}
