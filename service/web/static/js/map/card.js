/** The card that opens over the map for a selected zone or cell. */

/** @import { ZoneFeature } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { iconButton } from "../ui/controls.js";
import { focusSoon, h } from "../ui/dom.js";
import { projection, size } from "./camera.js";
import { middleOf } from "./zones.js";

const CARD_WIDTH = 270;

/** The card opens on the side away from its area, and then stays there. */
let placed = { id: "", left: false };

/**
 * @param {{kind: "zone" | "cell", area?: ZoneFeature, title: string, under: string}} about
 * @param {() => void} deselect @param {Child} body
 */
export function card({ kind, area, title, under }, deselect, body) {
  if (area && placed.id !== area.properties.geoid) {
    const [x] = projection().pixelOf(middleOf(area));
    const left = x > Math.max(size.width - CARD_WIDTH, size.width / 2 + 20);
    placed = { id: area.properties.geoid, left };
  }
  const close = () => {
    deselect();
    focusSoon("#surface");
  };
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Escape") close();
  }
  return h(
    "section.card",
    {
      id: `${kind}-card`,
      class: placed.left ? "left" : null,
      "aria-label": `Selected ${kind}`,
      onkeydown,
    },
    h(
      "div.card-head",
      {},
      h("div.naming", { role: "status" }, h("h2.name", {}, title), h("p.hint", {}, under)),
      iconButton("close", `Close the ${kind}'s card`, close),
    ),
    body,
  );
}
