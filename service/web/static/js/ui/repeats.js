/**
 * A double-click, or Enter held down, acts once. Left alone, its second half would act again, often on
 * whatever the first half moved under the pointer, such as the next row's bin.
 */

const CONTROLS = "button, input, select, textarea, label, summary";
/** Controls that are meant to be pressed in a row, and boxes in which a double-click selects. */
const REPEATABLE = "[data-repeats], textarea, input:not([type=checkbox], [type=radio])";

export function ignoreRepeats() {
  /** The control on which the present run of clicks began. @type {Element | null} */
  let first = null;
  /** @param {Event} event */
  const controlOf = ({ target }) => /** @type {Element} */ (target).closest(CONTROLS);
  /** @param {Event} event */
  function ignore(event) {
    event.preventDefault();
    event.stopPropagation();
  }
  /** @param {MouseEvent} event */
  function onMouse(event) {
    const control = controlOf(event);
    if (event.detail < 2) first = control;
    else if (control === first && control?.matches(REPEATABLE)) return;
    // A second press on plain text selects a word, which does no harm.
    else if (control || event.type === "click") ignore(event);
  }
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const held = event.repeat && event.key === "Enter";
    if (held && !controlOf(event)?.matches("[data-repeats]")) ignore(event);
  }
  addEventListener("mousedown", onMouse, true);
  addEventListener("click", onMouse, true);
  addEventListener("keydown", onKey, true);
}
