/** "Sites": a broker's list, or the market's imported candidates, best first. */

/** @import { App } from "../app.js" */
/** @import { Printable } from "../export/state.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { Evaluation } from "./state.js" */
import { useApp, useMarket } from "../context.js";
import { PrintButton } from "../export/menu.js";
import { openFiles } from "../importing/open.js";
import { worded } from "../market/trust.js";
import { html } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, IconButton, Select } from "../ui/controls.js";
import { Hints } from "../ui/figures.js";
import { classes, count, counted } from "../ui/format.js";
import { Icon } from "../ui/icons.js";
import { Progress } from "../ui/progress.js";
import { HowItWasRead, ReadingButton } from "./reading.js";
import { SiteRow } from "./row.js";
import { MEASURES, ownCaveats, whyUnranked } from "./wording.js";

const PAGES = [1, 5, 10, 20, 200];

/** @param {App} app @returns {Printable} */
const printable = ({ sites }) => ({
  title: "Site report",
  operation: "evaluate_sites",
  args: sites.reportArgs(),
});

/** @type {Tab} */
export const sitesTab = {
  id: "sites",
  Label: () => "Sites",
  Body: Sites,
  printables: (app) => [printable(app)],
};

/** A file that is no broker's list is then offered as what it is. */
function Sites() {
  const [app, { candidates }] = [useApp(), useMarket()];
  return html`<${app.sites.file.value || candidates ? SiteList : Invitation}
    browse=${() => openFiles(app)} />`;
}

/** @param {{browse: () => void}} props */
const Invitation = ({ browse }) =>
  html`<div class="drop-zone stack">
    <${Icon} name="upload" />
    <h2>Drop a broker's list here</h2>
    <p>Each site is ranked on what it adds, after what it takes from our stores.</p>
    <${Button} class="primary" onClick=${browse}>Choose a file<//>
    <p class="hint">
      CSV, xlsx, GeoJSON or a zipped shapefile, with coordinates or US addresses. Floor area, rent
      and cost are used if given. Nothing is saved unless you keep it. Addresses without coordinates go to the Census
      geocoder only if you allow it.
    </p>
  </div>`;

/** @param {{browse: () => void}} props */
function SiteList({ browse }) {
  const [{ sites }, { candidates }] = [useApp(), useMarket()];
  const file = sites.file.value;
  const reading = file && sites.reading.value?.reading;
  function forget() {
    sites.forgetFile();
    focusSoon("#tab-sites");
  }
  return html`
    <div class="list-source inline">
      <div class="naming">
        <strong class="name">${file?.name ?? "The market's candidate sites"}</strong>
        ${reading && !reading.question && html`<${ReadingButton} reading=${reading} />`}
        ${!file && html`<span class="hint">${counted(candidates, "site")}</span>`}
      </div>
      ${file && html`<${KeepButton} />`}
      <${IconButton} icon="upload" label="Choose another file" onClick=${browse} />
      ${file && html`<${IconButton} icon="close" label="Put this file away" onClick=${forget} />`}
    </div>
    <div class="scroll" id="sites"><${RankingOrWhyNot} /></div>
    ${sites.listed.value.length > 0 && html`<${Printing} />`}`;
}

/** It is imported with the answers that were given, after a last look at what it replaces. */
function KeepButton() {
  const { sites, importing, offers } = useApp();
  function keep() {
    const file = sites.file.value;
    if (!file) return;
    const bytes = Uint8Array.from(atob(file.base64), (letter) => letter.charCodeAt(0));
    const wanted = { kind: "candidates", choices: sites.choices.value };
    importing.take([new File([bytes], file.name)], wanted);
  }
  return (
    offers("import_table") &&
    html`<${Button} class="small" off=${!sites.reading.fresh?.sites.length} onClick=${keep}
      title="Save it in the market, with your corrections">Keep this list<//>`
  );
}

function Printing() {
  const app = useApp();
  const { pages } = app.sites;
  const options = PAGES.map((most) => [String(most), `Pages for the best ${most}`]);
  /** @param {string} most */
  function choose(most) {
    pages.value = Number(most);
  }
  return html`<div class="panel-foot aside inline printing">
    <${Select} aria-label="Sites that get a page" value=${String(pages.value)} options=${options}
      onChoose=${choose} />
    <${PrintButton} printable=${printable(app)} class="primary" />
  </div>`;
}

function RankingOrWhyNot() {
  const { file, reading, ranking } = useApp().sites;
  const isUnread = file.value && (reading.error || !reading.value?.sites.length);
  if (isUnread) return html`<div class="aside"><${HowItWasRead} /></div>`;
  if (ranking.error || !ranking.value) {
    return html`<${Progress} of=${ranking}>Evaluating each site…<//>`;
  }
  return html`${ranking.stale && html`<${Progress} of=${ranking}>Evaluating each site again…<//>`}
    <${Ranking} found=${ranking.value} />`;
}

/** @param {{found: Evaluation}} props */
function Ranking({ found }) {
  const { listed, ranking } = useApp().sites;
  const more = found.sites.length - listed.value.length;
  const rest = more > 0 && `${count(more)} more are not shown. The workbook has them all.`;
  const head = found.ranked_by
    ? html`<div class="list-head">
        <h2>If it alone opens</h2>${worded(found, MEASURES[found.ranked_by])}
      </div>`
    : html`<div class="aside stack">
        <h2>These sites cannot be ranked</h2><p>${whyUnranked(found)}</p>
      </div>`;
  return html`<div class=${classes(!ranking.fresh && "stale")}>
    ${head}
    <ol class="rows">
      ${listed.value.map((site) => html`<${SiteRow} key=${site.id} found=${found} site=${site} />`)}
    </ol>
    <div class="aside stack"><${Hints} lines=${[rest, ...ownCaveats(found)]} /></div>
  </div>`;
}
