/** A result as its presenter words it: the same headings, sentences and tables as in print. */

/** @import { Block } from "../api/types.js" */
import { html, useSignal } from "../preact.js";
import { Button } from "./controls.js";
import { count } from "./format.js";

const MOST_ROWS = 200;
/** A cell of no more letters, such as a date, is not wrapped. */
const SHORT = 12;

/** @param {{blocks: Block[]}} props */
export const Words = ({ blocks }) =>
  html`<div class="words stack">
    ${blocks.map((block) => {
      if (block.kind === "table") return html`<${WordedTable} table=${block} />`;
      return block.kind === "heading" ? html`<h3>${block.text}</h3>` : html`<p>${block.text}</p>`;
    })}
  </div>`;

/** @param {{table: Block}} props */
function WordedTable({ table: { text, headers, figures, cells: rows, note, most } }) {
  const shown = useSignal(most ?? MOST_ROWS);
  const side = (/** @type {number} */ at) => (figures[at] ? "figure" : null);
  function showMore() {
    shown.value += MOST_ROWS;
  }
  return html`<section class="worded">
    ${text && html`<h3>${text}</h3>`}
    <div class="sideways" tabindex="0" role="group" aria-label=${text || "Table"}>
      <table>
        <thead>
          <tr>
            ${headers.map((one, at) => (one ? html`<th scope="col" class=${side(at)}>${one}</th>` : html`<td />`))}
          </tr>
        </thead>
        <tbody>
          ${rows
            .slice(0, shown.value)
            .map(
              (row) =>
                html`<tr>${row.map((cell, at) => html`<td class=${side(at) ?? (cell.length <= SHORT ? "short" : null)}>${cell}</td>`)}</tr>`,
            )}
        </tbody>
      </table>
    </div>
    ${
      rows.length > shown.value &&
      html`<${Button} class="small" onClick=${showMore}>Show more of the ${count(rows.length)} rows<//>`
    }
    ${note && html`<p class="hint">${note}</p>`}
  </section>`;
}
