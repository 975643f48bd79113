/** @import { Area } from "../api/types.js" */
/** @import { Children } from "../preact.js" */
import { useApp } from "../context.js";
import { html, useMemo } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { IconButton } from "../ui/controls.js";
import { classes } from "../ui/format.js";
import { middleOf } from "./geometry.js";

const CARD_WIDTH = 270;

/**
 * The card that opens over the map for a selected zone or cell.
 * @param {{kind: "zone" | "cell", area?: Area, title: string, subtitle: string, onClose: () => void, children: Children}} props
 */
export function Card({ kind, area, title, subtitle, onClose, children }) {
  const { projection, size } = useApp().map.camera;
  // It opens on the side away from its area, and then stays there.
  const left = useMemo(() => {
    const { width } = size.peek();
    const [x] = area ? projection.peek().pixelOf(middleOf(area)) : [0];
    return x > Math.max(width - CARD_WIDTH, width / 2 + 20);
  }, [area?.properties.geoid]);
  function close() {
    onClose();
    focusSoon("#surface");
  }
  const onKeyDown = (/** @type {KeyboardEvent} */ { key }) => key === "Escape" && close();
  return html`<section
    id="${kind}-card" class=${classes("card sheet raised column", left && "left")}
    aria-label="Selected ${kind}" onKeyDown=${onKeyDown}
  >
    <div class="card-head">
      <div class="naming" role="status">
        <h2 class="name">${title}</h2><p class="hint">${subtitle}</p>
      </div>
      <${IconButton} icon="close" label="Close the ${kind}'s card" onClick=${close} />
    </div>
    ${children}
  </section>`;
}
