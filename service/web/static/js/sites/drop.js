import { useApp } from "../context.js";
import { useSignal } from "../preact.js";
import { useWindowEvent } from "../ui/browser.js";

/**
 * Take a file that is dropped anywhere on the page. Left alone, the browser would open it instead.
 * @returns whether a file is being held over the page
 */
export function useFileDrop() {
  const { market, sites, notice } = useApp();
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
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    if (market.value?.can_plan) sites.takeFile(file);
    else notice.value = { title: "This market has no demand model to rank sites with." };
  });
  return held.value;
}
