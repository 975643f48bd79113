/** How the dropped file was read, and the choices that change that. */

/** @import { Question, SiteFile } from "./types.js" */
import { geocoderQuestion } from "../panels/consent.js";
import { button, field, select, staleIf, waiting } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, counted, titled } from "../ui/format.js";
import { showDialog } from "../ui/messages.js";
import { choose, list, reading } from "./data.js";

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
  lon: "Longitude",
  lat: "Latitude",
  floor_area: "Floor area",
  type: "Format",
  rent: "Rent a year",
  rent_per_sqft: "Rent per sq ft",
  cost: "Cost to open",
  size: "Relative size",
};

/** One line, which opens the whole account. @param {SiteFile} found */
export function readingButton(found) {
  const [bad, doubts] = [new Set(found.bad_rows.map(({ line }) => line)).size, found.warnings];
  const parts = [
    counted(found.sites.length, "site"),
    bad > 0 && `${counted(bad, "row")} left out`,
    doubts.length > 0 && counted(doubts.length, "warning"),
  ];
  const open = () => showDialog("How the file was read", dialogBody, { wide: true });
  const look = bad || doubts.length ? "reading doubtful" : "reading";
  return h(
    "button",
    { type: "button", class: look, onclick: open },
    parts.filter(Boolean).join(" · "),
  );
}

function dialogBody() {
  const found = reading.value;
  if (reading.error) {
    return h("div.stack", {}, refusal(reading.error.message), found && columnChoice(found.headers));
  }
  if (!found) return waiting("Reading…");
  return found.question ? question(found.question) : account(found);
}

/** @param {string} message */
export const refusal = (message) => h("p.refusal", { role: "alert" }, message);

/** @param {SiteFile} found */
export function account(found) {
  const place = (/** @type {number} */ line) => `${titled(found.unit)} ${line}`;
  const placed = found.geocoded.filter(({ matched }) => matched);
  placed.sort((one, other) => Number(one.quality === "exact") - Number(other.quality === "exact"));
  return h(
    "div.stack.account",
    { class: staleIf(reading) },
    section(
      "Left out",
      found.bad_rows.map(({ line, cause }) => `${place(line)}: ${cause}`),
    ),
    section(
      "To check",
      found.warnings.map(({ message }) => message),
    ),
    h("section", {}, h("h3", {}, "Columns"), columnChoice(found.headers, found.columns)),
    section(
      "Notes",
      found.notes.map(({ message }) => message),
    ),
    section(
      "Placed by address",
      placed.map((one) => `${place(one.line)}, ${one.quality}: ${one.address} → ${one.matched}`),
    ),
  );
}

/** @param {string} title @param {string[]} lines */
function section(title, lines) {
  const more = lines.length - MOST_LISTED;
  const shown = [...lines.slice(0, MOST_LISTED), ...(more > 0 ? [`and ${count(more)} more`] : [])];
  const items = shown.map((line) => h("li", {}, line));
  return items.length > 0 && h("section", {}, h("h3", {}, title), h("ul", {}, items));
}

/** @param {Question} asked */
export function question({ about, message, options }) {
  if (about === "geocode") return geocoderQuestion(message);
  // A file may need several of these.
  const before = about === "units" || about === "where" ? (list.choices[about] ?? []) : null;
  const answers = (about in ANSWERS ? options : []).map((option) =>
    button(
      ANSWERS[about](option),
      () => choose({ [about]: before ? [...before, option] : option }),
      {
        off: reading.busy,
      },
    ),
  );
  return h(
    "div.stack.account",
    {},
    h("p", { role: "alert" }, message),
    about === "columns" ? columnChoice(options) : h("div.answers", {}, answers),
  );
}

/** @param {string[]} headers @param {Record<string, string>} [found] */
function columnChoice(headers, found) {
  const chosen = list.choices.columns ?? {};
  /** @param {string} name @param {string} header */
  function take(name, header) {
    const { [name]: _, ...others } = chosen;
    choose({ columns: header === AUTOMATIC ? others : { ...others, [name]: header } });
  }
  const fields = Object.entries(COLUMNS).map(([name, label]) => {
    const guess = found && !(name in chosen) ? `${found[name] ?? "None"} (auto)` : "Automatic";
    /** @type {[string, string][]} */
    const options = [
      [AUTOMATIC, guess],
      ["", "Leave out"],
    ];
    for (const header of headers) options.push([header, header]);
    return field(
      label,
      select(chosen[name] ?? AUTOMATIC, options, (to) => take(name, to)),
    );
  });
  return h("div.columns", {}, fields);
}
