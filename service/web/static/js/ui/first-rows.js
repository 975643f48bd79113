import { html, useSignal } from "../preact.js";
import { Button } from "./controls.js";
import { count } from "./format.js";

const AT_A_TIME = 200;

/**
 * The start of a list that may be too long to draw, and a button for more.
 * @template T
 * @param {T[]} all @param {(one: T) => boolean} isKept wherever it is in the list
 */
export function useFirstRows(all, isKept) {
  const shown = useSignal(AT_A_TIME);
  const first = all.filter((one, at) => at < shown.value || isKept(one));
  function showMore() {
    shown.value *= 2;
  }
  const more =
    first.length < all.length &&
    html`<p class="aside">
      <${Button} class="small" onClick=${showMore}>Show more of the ${count(all.length)}<//>
    </p>`;
  return { first, more };
}
