/** The columns as they were understood. Each can be given another of the file's headers. */

/** @import { Choices, Reading } from "./jobs.js" */
import { html, useSignal } from "../preact.js";
import { Button, Select } from "../ui/controls.js";

const MOST_NAMED = 8;

/**
 * @typedef {object} Props
 * @property {Reading} reading
 * @property {Choices} choices
 * @property {(answers: Choices) => void} onChoose
 */

/** With a question, it shows the columns that the question is about. @param {Props} props */
export function Columns({ reading, choices, onChoose }) {
  const all = useSignal(false);
  const [chosen, { question, columns, headers }] = [choices.columns ?? {}, reading];
  const isShown = (/** @type {Reading["columns"][number]} */ { name, header, usual }) =>
    name in chosen || (question ? question.pick.includes(name) : header || usual);
  const shown = [
    ...columns.filter(isShown),
    ...columns.filter((one) => all.value && !isShown(one)),
  ];

  const rows = shown.map(({ name, label, header, examples }) => {
    const value = chosen[name] ?? header ?? "";
    // Some columns come from several headers, or from the file's shapes.
    const offered = [...new Set([...headers, value])].filter(Boolean);
    const options = [["", question ? "Choose…" : "Not used"], ...offered.map((one) => [one, one])];
    const take = (/** @type {string} */ to) => onChoose({ columns: { ...chosen, [name]: to } });
    return html`<tr key=${name} data-column=${name} class=${value ? null : "unmatched"}>
      <th scope="row">${label}</th>
      <td><${Select} aria-label=${label} value=${value} options=${options} onChoose=${take} /></td>
      <td class="hint" title=${examples.join("\n")}>${examples.join(" · ")}</td>
    </tr>`;
  });
  function showAll() {
    all.value = !all.value;
  }
  return html`<section class="stack">
    ${
      rows.length > 0 &&
      html`<table class="matched">
        <thead>
          <tr>
            <th scope="col">Read as</th><th scope="col">Your column</th>
            <th scope="col">First values</th>
          </tr>
        </thead>
        <tbody>${rows}</tbody>
      </table>`
    }
    <div class="inline leftover">
      <${Button} class="small" aria-expanded=${all.value} onClick=${showAll}>More columns<//>
      <p class="hint">
        ${listed("Also kept", reading.attributes)} ${listed("Not used", reading.unused_headers)}
      </p>
      ${
        reading.attributes.length > 0 &&
        html`<${Button} class="small" title="A fit can learn from them, but it needs no one's name"
          onClick=${() => onChoose({ columns: { ...chosen, attributes: "" } })}>Keep no others<//>`
      }
    </div>
  </section>`;
}

/** @param {string} what @param {string[]} headers */
function listed(what, headers) {
  const more = headers.length > MOST_NAMED ? ` and ${headers.length - MOST_NAMED} more` : "";
  return headers.length > 0 && `${what}: ${headers.slice(0, MOST_NAMED).join(", ")}${more}.`;
}
