/** How the broker's file was read, and the choices that change that. */

/** @import { Reading } from "../importing/jobs.js" */
import { useApp } from "../context.js";
import { Columns } from "../importing/columns.js";
import { FileQuestion, LeftOut, Remarks } from "../importing/findings.js";
import { html } from "../preact.js";
import { Button, Select } from "../ui/controls.js";
import { Refusal, staleIf } from "../ui/figures.js";
import { classes, counted, joined } from "../ui/format.js";
import { Progress } from "../ui/progress.js";

/** One line, which opens the whole report. @param {{reading: Reading}} props */
export function ReadingButton({ reading: { all_rows, good_rows, warnings } }) {
  const { dialog } = useApp();
  const doubts = joined([
    all_rows > good_rows && `${counted(all_rows - good_rows, "row")} left out`,
    warnings.length && counted(warnings.length, "warning"),
  ]);
  function open() {
    dialog.value = {
      title: "How the file was read",
      body: html`<${HowItWasRead} />`,
      size: "wide",
    };
  }
  return html`<button type="button" class=${classes("reading", doubts && "doubtful")}
    onClick=${open}>
    ${joined([counted(good_rows, "site"), doubts])}
  </button>`;
}

/** After a refusal it still shows the last reading, so that the choice can be taken back. */
export function HowItWasRead() {
  const { reading: feed, choices, choose, chooseAnew } = useApp().sites;
  const [reading, { sheet, ...answered }] = [feed.value?.reading, choices.value];
  const refusal = feed.error?.kind === "input" && html`<${Refusal}>${feed.error.message}<//>`;
  const startOver =
    Object.keys(answered).length > 0 &&
    html`<div><${Button} class="small" icon="reset" onClick=${() => chooseAnew(sheet)}>
      Forget my answers
    <//></div>`;
  if (!reading) {
    return html`<div class="stack">
      ${refusal || html`<${Progress} of=${feed}>Reading the file…<//>`}${startOver}
    </div>`;
  }
  const { question, sheets, headers } = reading;
  return html`<div class="stack top account ${staleIf(feed)}">
    ${refusal}
    ${
      question
        ? html`<${FileQuestion} question=${question} off=${feed.busy} onChoose=${choose} />`
        : html`<${LeftOut} reading=${reading} onChoose=${choose} />`
    }
    ${
      sheets.length > 1 &&
      reading.sheet &&
      html`<${Select} label="Sheet" value=${sheet ?? reading.sheet}
        options=${sheets.map((one) => [one, one])} onChoose=${chooseAnew} />`
    }
    ${
      headers.length > 0 &&
      html`<${Columns} reading=${reading} choices=${choices.value} onChoose=${choose} />`
    }
    <${Remarks} reading=${reading} />${startOver}
  </div>`;
}
