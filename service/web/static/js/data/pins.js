/** The open table's rows on the map. The one that is being corrected moves by pointer or keys. */

/** @import { Point } from "../api/types.js" */
/** @import { Draft } from "./rows-state.js" */
import { useApp } from "../context.js";
import { ARROWS, CLICK_TOLERANCE } from "../map/input.js";
import { Pin, styleAt } from "../map/pin.js";
import { html, useRef } from "../preact.js";
import { cellsAt, nameOf, pointOf } from "./rows-state.js";

const STEP = { plain: 6, shift: 30 };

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
  const { data, map } = useApp();
  const { pixelOf, pointAt } = map.camera.projection.value;
  const [x, y] = pixelOf(point);
  /** Where the pointer and the pin were when the drag began. */
  const drag = useRef(
    /** @type {{from: PointerEvent, x: number, y: number, moved: boolean} | null} */ (null),
  );
  const moveTo = (/** @type {Point} */ to) => data.saving.busy || data.rows.type(cellsAt(to));
  function letGo() {
    drag.current = null;
  }
  const handlers = {
    /** @param {PointerEvent & {target: HTMLElement}} event */
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.target.setPointerCapture(event.pointerId);
      drag.current = { from: event, x, y, moved: false };
    },
    /** @param {PointerEvent} event */
    onPointerMove({ clientX, clientY }) {
      const start = drag.current;
      if (!start) return;
      const [dx, dy] = [clientX - start.from.clientX, clientY - start.from.clientY];
      start.moved ||= Math.hypot(dx, dy) > CLICK_TOLERANCE;
      if (start.moved) moveTo(pointAt(start.x + dx, start.y + dy));
    },
    onPointerUp: letGo,
    onPointerCancel: letGo,
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      const arrow = ARROWS[event.key];
      if (event.key === "Enter") document.forms.namedItem("row-editor")?.requestSubmit();
      if (!arrow || event.altKey) return;
      event.preventDefault();
      const step = event.shiftKey ? STEP.shift : STEP.plain;
      const to = pointAt(x + arrow[0] * step, y + arrow[1] * step);
      moveTo(to);
      map.camera.reveal(to);
    },
    /** @param {{target: HTMLElement}} event */
    onFocus: ({ target }) => target.matches(":focus-visible") && map.camera.reveal(point),
  };
  return html`<button id="row-pin" type="button" class="badge proposed editing"
    style=${styleAt([x, y])} title="Drag to move" ...${handlers}
    aria-label="The pin of ${nameOf(draft)}. Arrow keys move it and Enter saves." />`;
}
