/** @import { Point } from "../api/types.js" */
import { useApp } from "../context.js";
import { useRef } from "../preact.js";
import { ARROWS, CLICK_TOLERANCE } from "./input.js";
import { styleAt } from "./pin.js";

const STEP = { plain: 6, shift: 30 };

/**
 * A marker that moves by pointer or by arrow keys. `onMove` hears each step, and `onDrop` the end of a drag.
 * @param {Point} point @param {(to: Point) => void} onMove @param {() => void} [onDrop]
 */
export function useMovable(point, onMove, onDrop) {
  const { camera } = useApp().map;
  const { pixelOf, pointAt } = camera.projection.value;
  const [x, y] = pixelOf(point);
  /** Where the pointer and the marker were when the drag began. */
  const drag = useRef(
    /** @type {{from: PointerEvent, x: number, y: number, moved: boolean} | null} */ (null),
  );
  function letGo() {
    drag.current = null;
  }
  const props = {
    style: styleAt([x, y]),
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
      if (start.moved) onMove(pointAt(start.x + dx, start.y + dy));
    },
    onPointerUp() {
      if (drag.current?.moved) onDrop?.();
      letGo();
    },
    onPointerCancel: letGo,
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      const arrow = ARROWS[event.key];
      if (!arrow || event.altKey) return;
      event.preventDefault();
      const step = event.shiftKey ? STEP.shift : STEP.plain;
      const to = pointAt(x + arrow[0] * step, y + arrow[1] * step);
      onMove(to);
      camera.reveal(to);
    },
    /** @param {{target: HTMLElement}} event */
    onFocus: ({ target }) => target.matches(":focus-visible") && camera.reveal(point),
  };
  return { props, letGo, isDragging: () => drag.current !== null };
}
