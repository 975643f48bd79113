/** "Sites": a broker's list, or the market's imported candidates, best first. */

/** @import { InputChange } from "../ui/controls.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { Evaluation } from "./state.js" */
import { useApp, useMarket } from "../context.js";
import { worded } from "../market/trust.js";
import { html, useRef } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, IconButton } from "../ui/controls.js";
import { Hints, Refusal, Waiting } from "../ui/figures.js";
import { classes, count, counted } from "../ui/format.js";
import { Icon } from "../ui/icons.js";
import { FileQuestion, ReadingButton, ReadingReport } from "./reading.js";
import { SiteRow } from "./row.js";
import { MEASURES, ownCaveats, whyUnranked } from "./wording.js";

/** @type {Tab} */
export const sitesTab = { id: "sites", Label: () => "Sites", Body: Sites };

function Sites() {
  const [{ sites }, { candidates }] = [useApp(), useMarket()];
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {InputChange} event */
  function onChange({ currentTarget }) {
    if (currentTarget.files?.[0]) sites.takeFile(currentTarget.files[0]);
    currentTarget.value = ""; // so that the same file, once corrected, can be chosen again
  }
  return html`
    <input ref=${picker} id="site-file" type="file" hidden onChange=${onChange} />
    <${sites.file.value || candidates ? SiteList : Invitation}
      browse=${() => picker.current?.click()} />`;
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
      and cost are used if given. Nothing is saved. Addresses without coordinates go to the Census
      geocoder only if you allow it.
    </p>
  </div>`;

/** @param {{browse: () => void}} props */
function SiteList({ browse }) {
  const [{ sites }, { candidates }] = [useApp(), useMarket()];
  const file = sites.file.value;
  const read = file && sites.reading.value;
  function forget() {
    sites.forgetFile();
    focusSoon("#tab-sites");
  }
  return html`
    <div class="list-source inline">
      <div class="naming">
        <strong class="name">${file?.name ?? "Imported candidates"}</strong>
        ${read && !read.question && html`<${ReadingButton} read=${read} />`}
        ${!file && html`<span class="hint">${counted(candidates, "site")}</span>`}
      </div>
      <${IconButton} icon="upload" label="Choose another file" onClick=${browse} />
      ${file && html`<${IconButton} icon="close" label="Put this file away" onClick=${forget} />`}
    </div>
    <div class="scroll" id="sites"><${RankingOrWhyNot} /></div>`;
}

function RankingOrWhyNot() {
  const { file, reading, ranking } = useApp().sites;
  const [error, read] = [reading.error ?? ranking.error, file.value && reading.value];
  if (error?.kind === "input")
    return html`<div class="aside"><${Refusal}>${error.message}<//></div>`;
  if (ranking.error || (error && !ranking.value)) return null; // a notice says why
  if (file.value && !read) return html`<${Waiting}>Reading the file…<//>`;
  if (read?.question) return html`<div class="aside"><${FileQuestion} ...${read.question} /></div>`;
  if (read && !read.sites.length)
    return html`<div class="aside"><${ReadingReport} read=${read} /></div>`;
  if (!ranking.value) return html`<${Waiting}>Evaluating each site…<//>`;
  return html`<${Ranking} found=${ranking.value} />`;
}

/** @param {{found: Evaluation}} props */
function Ranking({ found }) {
  const { listed, ranking } = useApp().sites;
  const more = found.sites.length - listed.value.length;
  const rest = more > 0 && `${count(more)} more are not shown. \`candy evaluate\` lists them all.`;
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
