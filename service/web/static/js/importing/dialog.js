/** The import flow: what a file looks like, how it was understood, and one button to take it. */

/** @import { Job } from "./jobs.js" */
import { useApp } from "../context.js";
import { html, useLayoutEffect, useRef } from "../preact.js";
import { Button, IconButton, Segmented, Select } from "../ui/controls.js";
import { Refusal } from "../ui/figures.js";
import { classes, joined } from "../ui/format.js";
import { Progress } from "../ui/progress.js";
import { Columns } from "./columns.js";
import { FileQuestion, LeftOut, Remarks } from "./findings.js";
import { Foot } from "./foot.js";
import { openFiles } from "./open.js";
import { PointsMap } from "./points-map.js";

/** It is a dialog of its own, so that a file can be dropped while another one is open. */
export function ImportDialog() {
  const { queue, job, close, saving } = useApp().importing;
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const isOpen = queue.value.length > 0;
  useLayoutEffect(() => {
    if (isOpen) element.current?.showModal();
    else element.current?.close();
  }, [isOpen]);
  const content =
    isOpen &&
    html`
      <div class="dialog-head spread">
        <h2 id="import-title" class="name">${(job.value ?? queue.value[0]).file.name}</h2>
        <${IconButton} icon="close" label="Close" onClick=${close} />
      </div>
      ${job.value ? html`<${Table} key=${job.value.id} job=${job.value} />` : html`<${Looking} />`}`;
  return html`
    <input id="import-file" type="file" hidden />
    <dialog ref=${element} id="import" class="sheet raised" aria-labelledby="import-title"
      onCancel=${(/** @type {Event} */ event) => saving.busy && event.preventDefault()}
      onClose=${() => element.current?.open || close()}>${content}</dialog>`;
}

function Looking() {
  const { identifying } = useApp().importing;
  return html`<div class="import-body">
    <${Progress} of=${identifying}>Looking at what it holds…<//><${Trouble} feed=${identifying} />
  </div>`;
}

/** The page's own notices lie behind the dialog. @param {{feed: import("../api/feed.js").Feed<any, any>}} props */
function Trouble({ feed }) {
  const { error } = feed;
  if (!error || error.kind === "input" || error.kind === "cancelled") return null;
  return html`<div class="asked spread">
    <p role="alert">${error.message} Your file and your answers are kept here.</p>
    <${Button} onClick=${() => feed.refresh()}>Try again<//>
  </div>`;
}

/** @param {{job: Job}} props */
function Table({ job }) {
  const { offers, importing } = useApp();
  const { target, makesMarket } = importing;
  let body = html`<${Understood} job=${job} />`;
  if (job.refusal) body = html`<div class="asked"><p role="alert">${job.refusal}</p></div>`;
  else if (!job.kind) body = html`<${Unknown} job=${job} />`;
  else if (!offers("import_table")) body = html`<${ReadOnly} job=${job} />`;
  else if (!makesMarket.value && !target.value) body = html`<${NeedsMarket} job=${job} />`;
  return html`
    <div class="import-body stack" tabindex="0" role="group" aria-label="How it was understood">
      ${!job.refusal && html`<${WhatItIs} job=${job} />`}${body}
    </div>
    <${Foot} job=${job} />`;
}

/** @param {{job: Job}} props */
function WhatItIs({ job: { kind, guesses, choices, append } }) {
  const { markets, market, offers, importing } = useApp();
  const { shown, readAs, change, target, isExample, makesMarket } = importing;
  const [labels, [best]] = [markets.value?.kinds ?? {}, guesses ?? []];
  const order = new Set([...(guesses ?? []).map((one) => one.kind), ...Object.keys(labels)]);
  const kinds = [...(kind ? [] : [["", "Choose…"]]), ...[...order].map((id) => [id, labels[id]])];
  const { sheets = [], sheet = choices.sheet } = shown.value?.reading ?? {};
  const mayChoose = offers("import_table") && target.value;
  const differs = best?.likely && best.kind !== kind;
  const why = differs
    ? `It looks more like ${best.label.toLowerCase()}. ${best.reason}`
    : best?.kind === kind && `${best.reason}${best.likely ? "" : " Is this what it holds?"}`;
  return html`<div class="what-it-is">
    <${Select} label="This file holds" value=${kind ?? ""} options=${kinds} onChoose=${readAs} />
    ${
      sheets.length > 1 &&
      html`<${Select} label="Sheet" value=${sheet ?? ""}
        options=${[...(sheet ? [] : [["", "Choose…"]]), ...sheets.map((one) => [one, one])]}
        onChoose=${(/** @type {string} */ to) => change({ choices: { sheet: to } })} />`
    }
    <p class=${classes("why", differs ? "loss" : "hint")}>${why}</p>
    ${
      mayChoose &&
      kind === "stores" &&
      !isExample.value &&
      html`<${Segmented} label="Use them" value=${makesMarket.value ? "new" : "here"}
        options=${[
          ["here", `In ${market.value?.title ?? "this market"}`],
          ["new", "For a new market"],
        ]} onChoose=${(/** @type {string} */ to) => change({ asNew: to === "new" })} />`
    }
    ${
      mayChoose &&
      kind === "history" &&
      (market.value?.sales_history || append) &&
      html`<${Segmented} label="What to do with the history" value=${append ? "add" : "replace"}
        options=${[
          ["add", "Add to the history"],
          ["replace", "Replace it"],
        ]} onChoose=${(/** @type {string} */ to) => change({ append: to === "add" })} />`
    }
  </div>`;
}

/** @param {{job: Job}} props */
function Understood({ job: { choices } }) {
  const { tried, shown, backdrop, choose, change } = useApp().importing;
  const reading = shown.value?.reading;
  const { sheet, ...answered } = choices;
  const startOver =
    Object.keys(answered).length > 0 &&
    html`<div><${Button} class="small" icon="reset" onClick=${() => change({ choices: { sheet } })}>
      Forget my answers
    <//></div>`;
  const isRefused = tried.error?.kind === "input";
  const failure = isRefused
    ? html`<div class="asked"><${Refusal}>${tried.error?.message}<//></div>`
    : html`<${Trouble} feed=${tried} />`;
  // While a later reading is on its way, its progress is in the foot, so that nothing jumps.
  if (!reading) {
    return html`${!isRefused && html`<${Progress} of=${tried}>Reading the file…<//>`}${failure}${startOver}`;
  }
  const { question, points } = reading;
  return html`
    ${failure}
    <div class=${classes("understood", points.length && "mapped", tried.stale && "stale")}>
      <div class="stack">
        ${
          question
            ? html`<${FileQuestion} question=${question} off=${tried.busy} onChoose=${choose} />`
            : html`<${LeftOut} reading=${reading} onChoose=${choose} />`
        }
        ${
          reading.headers.length > 0 &&
          html`<${Columns} reading=${reading} choices=${choices} onChoose=${choose} />`
        }
        ${startOver}
      </div>
      <div class="stack">
        ${points.length > 0 && html`<${PointsMap} points=${points} backdrop=${backdrop.fresh} />`}
        <${Remarks} reading=${reading} />
      </div>
    </div>`;
}

/** @param {{job: Job}} props */
const Unknown = ({ job }) =>
  html`<div class="asked stack">
    <p role="alert">
      ${job.doubt ?? "Its headers do not show what it holds. Choose that above, and then name its columns."}
    </p>
    <p class="hint">A table needs a row of headers. A place needs a latitude and a longitude, or a US address.</p>
  </div>`;

/** @param {{job: Job}} props */
function ReadOnly({ job }) {
  const { target } = useApp().importing;
  return html`<p>
    ${joined(
      [
        "This server saves nothing.",
        job.kind === "candidates" && target.value
          ? "It can rank these sites, and then forgets them."
          : "In an open market, it can rank a list of candidate sites.",
      ],
      " ",
    )}
  </p>`;
}

/** @param {{job: Job}} props */
function NeedsMarket({ job }) {
  const app = useApp();
  const { own, titleOf, open } = app.start;
  return html`<div class="asked stack">
    <p>This goes into a market. A new one starts from your store list, and this file waits for it.</p>
    <div class="wrapping">
      <${Button} class="primary" icon="upload" onClick=${() => openFiles(app)}>
        Choose the store list
      <//>
      ${
        job.guesses?.some(({ kind }) => kind === "stores") &&
        html`<${Button} onClick=${() => app.importing.readAs("stores")}>These are our stores<//>`
      }
      ${own.value.map(
        (name) => html`<${Button} onClick=${() => open(name)}>Use it in ${titleOf(name)}<//>`,
      )}
    </div>
  </div>`;
}
