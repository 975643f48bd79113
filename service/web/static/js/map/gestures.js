/** Dragging, pinching, the wheel and a double click move the camera. */

/** @import { Camera } from "./camera.js" */
import { useMemo } from "../preact.js";
import { CLICK_TOLERANCE } from "./input.js";

/** One notch of a wheel, which browsers report as about 100 pixels or 3 lines, is half a zoom. */
const ZOOM_A_PIXEL = 0.005;
const PIXELS_A_LINE = 33;

/** @typedef {{clientX: number, clientY: number, currentTarget: HTMLElement}} Placed */

/** @param {Placed} event */
export function pixelOf({ clientX, clientY, currentTarget }) {
  const { left, top } = currentTarget.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** Handlers for an element as large as the map. @param {Camera} camera */
export const useGestures = (camera) => useMemo(() => gesturesOf(camera), [camera]);

/** @param {Camera} camera */
function gesturesOf(camera) {
  /** Where each finger, or the pressed mouse, was when it last moved the map. @type {Map<number, number[]>} */
  const held = new Map();
  let moved = false;

  /** The middle of the fingers, and how far apart they are. */
  function grip() {
    const [one, other = one] = held.values();
    const middle = [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];
    return { middle, span: Math.hypot(one[0] - other[0], one[1] - other[1]) || 1 };
  }

  return {
    /** Whether the last press moved the map, and so was no click. */
    moved: () => moved,
    /** @param {PointerEvent & Placed} event */
    press(event) {
      if (event.button !== 0) return;
      if (event.isPrimary) held.clear();
      moved = held.size > 0;
      held.set(event.pointerId, pixelOf(event));
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    /** @param {PointerEvent & Placed} event */
    move(event) {
      const from = held.get(event.pointerId);
      if (!from) return;
      const to = pixelOf(event);
      moved ||= Math.hypot(to[0] - from[0], to[1] - from[1]) > CLICK_TOLERANCE;
      if (!moved) return;
      const before = grip();
      held.set(event.pointerId, to);
      const after = grip();
      camera.drag(before.middle, after.middle, Math.log2(after.span / before.span));
    },
    /** @param {PointerEvent} event */
    release: (event) => held.delete(event.pointerId),
    /** @param {WheelEvent & Placed} event */
    wheel(event) {
      event.preventDefault();
      // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
      const pixels = event.deltaY * (event.deltaMode ? PIXELS_A_LINE : event.ctrlKey ? 3 : 1);
      const at = pixelOf(event);
      camera.drag(at, at, Math.max(-1, Math.min(1, -pixels * ZOOM_A_PIXEL)));
    },
    /** @param {MouseEvent & Placed} event */
    doubleClick: (event) => camera.drag(pixelOf(event), pixelOf(event), event.shiftKey ? -1 : 1),
  };
}
