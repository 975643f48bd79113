/** What a reading asks, leaves out and points out. */

/** @import { Choices, Reading } from "./jobs.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { GeocoderQuestion } from "../shell/consent.js";
import { Button } from "../ui/controls.js";
import { count, counted, titled } from "../ui/format.js";
import { Icon } from "../ui/icons.js";

const [MOST_CAUSES, MOST_LINES, MOST_ADDRESSES] = [30, 12, 30];

/**
 * @param {{question: NonNullable<Reading["question"]>, off: boolean, onChoose: (answers: Choices) => void}} props
 */
export function FileQuestion({ question: { about, message, answers }, off, onChoose }) {
  if (about === "geocode") {
    return html`<div class="asked"><${GeocoderQuestion} message=${message} /></div>`;
  }
  return html`<div class="asked stack">
    <p role="alert">${message}</p>
    ${
      answers.length > 0 &&
      html`<div class="wrapping">
        ${answers.map(
          (one) =>
            html`<${Button} off=${off} onClick=${() => onChoose(one.arguments)}>${one.label}<//>`,
        )}
      </div>`
    }
  </div>`;
}

/** The rows that cannot be used, by cause. @param {{reading: Reading, onChoose: (answers: Choices) => void}} props */
export function LeftOut({ reading, onChoose }) {
  const { bad_rows, all_rows, good_rows, unit, can_be_rough } = reading;
  const { consent } = useApp();
  if (good_rows === all_rows) return null;
  const hasAddresses = reading.columns.some(({ name, header }) => name === "address" && header);
  /** @type {Map<string, number[]>} */
  const lines = new Map();
  for (const { line, cause } of bad_rows) lines.set(cause, [...(lines.get(cause) ?? []), line]);
  const causes = [...lines].sort(([, one], [, other]) => other.length - one.length);
  const items = causes.slice(0, MOST_CAUSES).map(([cause, own]) => {
    const more = own.length > MOST_LINES ? ` and ${count(own.length - MOST_LINES)} more` : "";
    const where = `${titled(unit)}${own.length > 1 ? "s" : ""} ${own.slice(0, MOST_LINES).join(", ")}`;
    return html`<li><strong>${where}${more}:</strong> ${cause}</li>`;
  });
  return html`<section class="left-out stack">
    <h3>${counted(all_rows - good_rows, "row")} of ${count(all_rows)} cannot be used</h3>
    <ul tabindex=${items.length > 3 ? 0 : null}>
      ${items}${causes.length > MOST_CAUSES && html`<li>And others.</li>`}
    </ul>
    ${
      can_be_rough &&
      html`<div class="wrapping">
        <${Button} onClick=${() => onChoose({ rough: true })}>
          Place by ZIP code or town, roughly
        <//>
        ${
          hasAddresses &&
          consent.allows("geocode") === false &&
          html`<${Button} onClick=${() => consent.allow("geocode", true)}>
            Send addresses to the Census geocoder after all
          <//>`
        }
      </div>`
    }
    <p class="hint">To keep them, correct the file and drop it here again.</p>
  </section>`;
}

/** @param {{reading: Reading}} props */
export function Remarks({ reading: { warnings, notes, geocoded, unit } }) {
  const placed = geocoded
    .filter(({ matched }) => matched)
    .slice(0, MOST_ADDRESSES)
    .map((one) => `${titled(unit)} ${one.line}, ${one.quality}: ${one.address} → ${one.matched}`);
  return html`
    ${warnings.map(({ message }) => html`<p class="to-check"><${Icon} name="warning" />${message}</p>`)}
    ${notes.map(({ message }) => html`<p class="hint">${message}</p>`)}
    ${
      placed.length > 0 &&
      html`<details class="hint">
        <summary>Where the addresses were placed</summary>
        ${placed.map((line) => html`<p>${line}</p>`)}
      </details>`
    }`;
}
