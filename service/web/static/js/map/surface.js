/** The element that holds the map's canvas, and takes its pointer and keys. */

/** @import { Signal } from "../preact.js" */
/** @import { Placed } from "./gestures.js" */
/** @import { Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html, useLayoutEffect } from "../preact.js";
import { focusSoon, useSizeOf } from "../ui/browser.js";
import { zoneAt } from "./geometry.js";
import { pixelOf, useGestures } from "./gestures.js";
import { Ground } from "./ground.js";
import { ARROWS } from "./input.js";
import { dotAt } from "./pins.js";

const PAN = { plain: 20, shift: 100 };

/** @param {{scene: Scene | null, pointer: Signal<number[] | null>}} props */
export function Surface({ scene, pointer }) {
  const { map, placing, stores, view } = useApp();
  const { camera } = map;
  const [gestures, size] = [useGestures(camera), useSizeOf("surface")];
  useLayoutEffect(() => {
    if (size.width && size.height) camera.size.value = size;
  }, [size]);

  /**
   * Add the store that is being placed, or else select a marker or an area.
   * @param {number[]} pixel
   */
  function choose([x, y]) {
    if (!scene) return;
    const [{ market }, projection, dot] = [scene, camera.projection.value, dotAt(map, [x, y])];
    if (scene.onPoint) {
      scene.onPoint(x, y);
    } else if (placing.value) {
      stores.add(placing.value, projection.pointAt(x, y));
      focusSoon(`#marker-${view.value.add.length - 1}`);
    } else if (dot?.pick) {
      dot.pick();
    } else {
      camera.spot.value = projection.pointAt(x, y);
      scene.onPick(market.features[zoneAt(market, projection, x, y)]?.properties.geoid ?? null);
    }
  }
  /** @param {PointerEvent & Placed} event */
  function follow(event) {
    if (event.type === "pointermove") gestures.move(event);
    pointer.value = event.type === "pointermove" && !event.buttons ? pixelOf(event) : null;
  }
  /** @param {MouseEvent & Placed} event */
  const onClick = (event) => gestures.moved() || choose(pixelOf(event));
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { width, height, pointAt } = camera.projection.value;
    const [x, y, arrow] = [width / 2, height / 2, ARROWS[event.key]];
    const step = event.shiftKey ? PAN.shift : PAN.plain;
    if (arrow) camera.lookAt(pointAt(x + arrow[0] * step, y + arrow[1] * step));
    else if (event.key === "+" || event.key === "=") camera.zoomBy(0.5);
    else if (event.key === "-") camera.zoomBy(-0.5);
    else if (event.key === "Enter" || event.key === " ") choose([x, y]);
    else if (event.key === "Escape" && !placing.value) scene?.onPick(null);
    else return;
    event.preventDefault();
  }
  return html`<div
    id="surface" tabindex="0" data-ready=${!camera.zooming.value || null}
    role="application" aria-label="Map of zones" aria-describedby="map-keys"
    onPointerDown=${gestures.press} onPointerMove=${follow} onPointerLeave=${follow}
    onPointerUp=${gestures.release} onPointerCancel=${gestures.release}
    onWheel=${gestures.wheel} onDblClick=${gestures.doubleClick}
    onClick=${onClick} onKeyDown=${onKeyDown}
  ><${Ground} scene=${scene} /></div>`;
}
