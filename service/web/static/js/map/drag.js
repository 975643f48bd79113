/** Moving a proposed store, by pointer or by arrow keys. */

import { editStore, removeStore, withStoreAt } from "../state/edits.js";
import { cancel, commit, preview, state } from "../state/store.js";
import { focusSoon } from "../ui/dom.js";
import { ARROWS, pixelOfEvent, projection, reveal } from "./camera.js";

/** Pixels that a pointer may wander and still be clicking. */
export const SLACK = 4;
const STEP = { plain: 6, shift: 30 };

/**
 * Where the pointer and the store were when the drag began.
 * @type {{from: number[], store: number[], moved: boolean} | null}
 */
let grip = null;

function abandon() {
  grip = null;
  cancel();
}

/** The handlers for one store's marker. @param {number} index */
export function dragging(index) {
  const pixel = () => projection().pixelOf(state.view.add[index]);
  function endKeys() {
    if (!grip && state.passing) commit({}, `move-${index}`);
  }
  return {
    /** @param {PointerEvent & {target: HTMLElement}} event */
    onpointerdown(event) {
      if (event.button !== 0) return;
      event.target.setPointerCapture(event.pointerId);
      grip = { from: pixelOfEvent(event), store: pixel(), moved: false };
    },
    /** @param {PointerEvent} event */
    onpointermove(event) {
      if (!grip) return;
      const [x, y] = pixelOfEvent(event);
      const [dx, dy] = [x - grip.from[0], y - grip.from[1]];
      grip.moved ||= Math.hypot(dx, dy) > SLACK;
      const to = projection().pointAt(grip.store[0] + dx, grip.store[1] + dy);
      if (grip.moved) preview(withStoreAt(index, to));
    },
    onpointerup() {
      if (grip?.moved) commit({});
      grip = null;
    },
    onpointercancel: abandon,
    onclick: () => editStore(index),
    /** @param {KeyboardEvent} event */
    onkeydown(event) {
      const arrow = ARROWS[event.key];
      if (event.key === "Escape") abandon();
      else if (event.key === "Delete" || event.key === "Backspace") {
        abandon();
        removeStore(index);
        focusSoon("#surface");
      } else if (arrow && !event.altKey) {
        event.preventDefault();
        const [[x, y], step] = [pixel(), event.shiftKey ? STEP.shift : STEP.plain];
        const to = projection().pointAt(x + arrow[0] * step, y + arrow[1] * step);
        preview(withStoreAt(index, to));
        reveal(to);
      }
    },
    onkeyup: endKeys,
    onblur: endKeys,
  };
}
