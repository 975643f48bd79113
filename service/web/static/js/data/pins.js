/** The open table's rows on the map. The one that is being corrected moves by pointer or keys. */

/** @import { Point } from "../api/types.js" */
/** @import { Draft } from "./rows-state.js" */
import { useApp } from "../context.js";
import { useMovable } from "../map/movable.js";
import { Pin } from "../map/pin.js";
import { html } from "../preact.js";
import { cellsAt, nameOf, pointOf } from "./rows-state.js";

export function RowPins() {
  const { data, offers } = useApp();
  const { draft, page, edit, read } = data.rows;
  if (draft.value) {
    const point = pointOf(draft.value);
    return point && html`<${MovablePin} draft=${draft.value} point=${point} />`;
  }
  const table = page.value;
  const mayEdit = offers("edit_table") && table?.editable.length && read.feed.fresh;
  // The keyboard reaches these through the table.
  return table?.records.map((row) => {
    const seen = { table, row, cells: {} };
    const point = pointOf(seen);
    return (
      point &&
      html`<${Pin} key=${row.number} kind="listed" point=${point} title=${nameOf(seen)}
        onClick=${() => mayEdit && edit(table, row)} />`
    );
  });
}

/** @param {{draft: Draft, point: Point}} props */
function MovablePin({ draft, point }) {
  const { data } = useApp();
  const { props } = useMovable(point, (to) => data.saving.busy || data.rows.type(cellsAt(to)));
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Enter") document.forms.namedItem("row-editor")?.requestSubmit();
    else props.onKeyDown(event);
  }
  return html`<button id="row-pin" type="button" class="badge proposed editing"
    title="Drag to move" ...${props} onKeyDown=${onKeyDown}
    aria-label="The pin of ${nameOf(draft)}. Arrow keys move it and Enter saves." />`;
}
