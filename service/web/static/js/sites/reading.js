/** How the dropped file was read, and the choices that change that. */

/** @import { SiteFile } from "./state.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { GeocoderQuestion } from "../shell/consent.js";
import { Button, Select } from "../ui/controls.js";
import { Refusal, staleIf, Waiting } from "../ui/figures.js";
import { classes, count, counted, joined, titled } from "../ui/format.js";

const MOST_LISTED = 50;
const AUTOMATIC = "\0";
/**
 * The questions that one of their options settles, and each option's label. Any other question is
 * shown, to be settled in the file.
 * @type {Record<string, (option: string) => string>}
 */
const ANSWERS = {
  sheet: (name) => name,
  decimal: (mark) => `Decimal ${mark}`,
  dates: (order) => `Dates are ${order}`,
  hidden: (verb) => `${titled(verb)} them`,
  crs: (system) => `It is in ${system}`,
  units: (option) => titled(option.replace(/.*=/, "").replace(/^ones$/, "as written")),
  where: (test) => `Only rows with ${test}`,
};
const COLUMNS = {
  name: "Name",
  address: "Address",
  rough_location: "Rough location",
  lon: "Longitude",
  lat: "Latitude",
  floor_area: "Floor area",
  type: "Format",
  rent: "Rent a year",
  rent_per_sqft: "Rent per sq ft",
  cost: "Cost to open",
  size: "Relative size",
};

/** One line, which opens the whole report. @param {{read: SiteFile}} props */
export function ReadingButton({ read }) {
  const { dialog } = useApp();
  const [bad, warnings] = [
    new Set(read.bad_rows.map(({ line }) => line)).size,
    read.warnings.length,
  ];
  const doubts = joined([
    bad && `${counted(bad, "row")} left out`,
    warnings && counted(warnings, "warning"),
  ]);
  function open() {
    dialog.value = {
      title: "How the file was read",
      body: html`<${ReadingDialog} />`,
      size: "wide",
    };
  }
  return html`<button type="button" class=${classes("reading", doubts && "doubtful")}
    onClick=${open}>
    ${joined([counted(read.sites.length, "site"), doubts])}
  </button>`;
}

function ReadingDialog() {
  const { value: read, error } = useApp().sites.reading;
  if (error) {
    return html`<div class="stack">
      <${Refusal}>${error.message}<//>${read && html`<${ColumnChoice} headers=${read.headers} />`}
    </div>`;
  }
  if (!read) return html`<${Waiting}>Reading…<//>`;
  return read.question
    ? html`<${FileQuestion} ...${read.question} />`
    : html`<${ReadingReport} read=${read} />`;
}

/** @param {{read: SiteFile}} props */
export function ReadingReport({ read }) {
  const place = (/** @type {number} */ line) => `${titled(read.unit)} ${line}`;
  const placed = read.geocoded
    .filter(({ matched }) => matched)
    .sort((one, other) => Number(one.quality === "exact") - Number(other.quality === "exact"))
    .map((one) => `${place(one.line)}, ${one.quality}: ${one.address} → ${one.matched}`);
  return html`<div class="stack account ${staleIf(useApp().sites.reading)}">
    <${Section} title="Left out"
      lines=${read.bad_rows.map(({ line, cause }) => `${place(line)}: ${cause}`)} />
    <${Section} title="To check" lines=${read.warnings.map(({ message }) => message)} />
    <section>
      <h3>Columns</h3><${ColumnChoice} headers=${read.headers} guesses=${read.columns} />
    </section>
    <${Section} title="Notes" lines=${read.notes.map(({ message }) => message)} />
    <${Section} title="Placed by address" lines=${placed} />
  </div>`;
}

/** @param {{title: string, lines: string[]}} props */
function Section({ title, lines }) {
  if (!lines.length) return null;
  const more = lines.length - MOST_LISTED;
  const shown = [...lines.slice(0, MOST_LISTED), ...(more > 0 ? [`and ${count(more)} more`] : [])];
  return html`<section>
    <h3>${title}</h3><ul>${shown.map((line) => html`<li>${line}</li>`)}</ul>
  </section>`;
}

/** @param {NonNullable<SiteFile["question"]>} props */
export function FileQuestion({ about, message, options }) {
  const { choices, choose, reading } = useApp().sites;
  if (about === "geocode") return html`<${GeocoderQuestion} message=${message} />`;
  // A file may need several of these.
  const before = about === "units" || about === "where" ? (choices.value[about] ?? []) : null;
  const answers = (about in ANSWERS ? options : []).map((option) => {
    const answer = () => choose({ [about]: before ? [...before, option] : option });
    return html`<${Button} off=${reading.busy} onClick=${answer}>${ANSWERS[about](option)}<//>`;
  });
  return html`<div class="stack account">
    <p role="alert">${message}</p>
    ${
      about === "columns"
        ? html`<${ColumnChoice} headers=${options} />`
        : html`<div class="wrapping">${answers}</div>`
    }
  </div>`;
}

/** @param {{headers: string[], guesses?: Record<string, string>}} props */
function ColumnChoice({ headers, guesses }) {
  const { choices, choose } = useApp().sites;
  const chosen = choices.value.columns ?? {};
  const fields = Object.entries(COLUMNS).map(([name, label]) => {
    const { [name]: value = AUTOMATIC, ...others } = chosen;
    const guess =
      guesses && value === AUTOMATIC ? `${guesses[name] ?? "None"} (auto)` : "Automatic";
    const options = [[AUTOMATIC, guess], ["", "Leave out"], ...headers.map((one) => [one, one])];
    const take = (/** @type {string} */ header) =>
      choose({ columns: header === AUTOMATIC ? others : { ...others, [name]: header } });
    return html`<${Select} label=${label} value=${value} options=${options} onChoose=${take} />`;
  });
  return html`<div class="columns">${fields}</div>`;
}
