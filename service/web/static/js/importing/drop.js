import { useApp } from "../context.js";
import { html, useSignal } from "../preact.js";
import { useWindowEvent } from "../ui/browser.js";

/** Takes the files that are dropped anywhere on the page, which the browser would open instead. */
export function FileDrop() {
  const { importing } = useApp();
  const held = useSignal(false);
  /** @param {DragEvent} event @param {boolean} over */
  function follow(event, over) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    held.value = over;
  }
  useWindowEvent("dragover", (event) => follow(event, true));
  useWindowEvent("dragleave", (event) => follow(event, event.relatedTarget !== null));
  useWindowEvent("drop", (event) => {
    follow(event, false);
    importing.take([...(event.dataTransfer?.files ?? [])]);
  });
  return (
    held.value &&
    html`<div class="drop-veil" aria-hidden="true">
      <strong>Drop it anywhere</strong>You will see how it is understood before anything is saved.
    </div>`
  );
}
