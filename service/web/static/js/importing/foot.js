/** Under the import flow: what will happen, the button that does it, and the files that wait. */

/** @import { Job } from "./jobs.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";
import { classes, count, counted, joined } from "../ui/format.js";
import { Progress } from "../ui/progress.js";
import { NewMarketFields } from "./new-market.js";

/** @param {{job: Job}} props */
export function Foot({ job }) {
  const { importing, market, markets, offers, marketCalled, start } = useApp();
  const { queue, tried, shown, saving, target, makesMarket, isExample, name, change } = importing;
  const read = shown.value?.reading.question ? null : shown.value;
  const isNew = makesMarket.value && offers("create_market");
  const canRank = job.kind === "candidates" && target.value && market.value?.can_plan;
  const bad = read ? read.reading.all_rows - read.reading.good_rows : 0;
  const taken = isNew && !saving.busy && marketCalled(name.value);
  const isReady = Boolean(tried.fresh && read?.reading.good_rows) && !saving.busy && !taken;

  const verb = isNew ? "Make the market" : canRank ? "Keep in the market" : "Import";
  const outcome =
    read?.reading.good_rows &&
    joined(
      [
        isNew
          ? `${counted(read.reading.good_rows, "store")}, in an area of ${count(read.counties)} ${read.counties === 1 ? "county" : "counties"}.`
          : `${counted(read.reading.good_rows, "row")} can be used.`,
        read.replaces && `${canRank ? "Kept, they" : "They"} take the place of ${read.replaces}.`,
        !isNew && !canRank && isExample.value && "They go into your own copy of the example.",
        (read.replaces || job.append) && "That can be undone.",
      ],
      " ",
    );
  const waiting = queue.value.slice(1).map(({ kind, file, choices }) => {
    const label = kind && markets.value?.kinds[kind].toLowerCase();
    const where = file === job.file && choices.sheet ? `the sheet ${choices.sheet}` : file.name;
    return label ? `${label} from ${where}` : where;
  });

  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    if (isReady) importing.save();
  }
  function openTaken() {
    change({ asNew: false });
    start.open(taken || "");
  }
  return html`<form class="import-foot stack" onSubmit=${onSubmit}>
    <${Progress} of=${saving}>${isNew ? "Making the market…" : "Importing…"}<//>
    ${
      shown.value &&
      (tried.stale || tried.error) &&
      tried.error?.kind !== "input" &&
      html`<${Progress} of=${tried}>Reading it again…<//>`
    }
    ${
      taken &&
      html`<p class="inline taken">
        A market has that name already.
        ${
          start.own.value.includes(taken) &&
          html`<${Button} class="small" onClick=${openTaken}>Use these stores in it<//>`
        }
      </p>`
    }
    <div class="ending">
      ${isNew && read && html`<${NewMarketFields} name=${name.value} trade=${job.trade} onChange=${change} />`}
      <div class="outcome">
        <p role="status">${outcome || ""}</p>
        ${waiting.length > 0 && html`<p class="hint">Next: ${waiting.join("; ")}.</p>`}
      </div>
      <div class="wrapping">
        <${Button} off=${saving.busy} onClick=${importing.skip}>
          ${waiting.length ? "Skip this one" : "Discard"}
        <//>
        ${
          offers("import_table") &&
          html`<button type="submit" class=${classes("button", (!canRank || job.isAsked) && "primary")}
            aria-disabled=${!isReady || null}>
            ${bad && read?.reading.good_rows ? `${verb}, without ${counted(bad, "row")}` : verb}
          </button>`
        }
        ${
          canRank &&
          !job.refusal &&
          html`<${Button} class=${job.isAsked ? null : "primary"} off=${saving.busy} title="Nothing is saved"
            onClick=${importing.rankSites}>Rank these sites<//>`
        }
      </div>
    </div>
  </form>`;
}
