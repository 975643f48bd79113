/** The element that holds deck.gl's canvas, and takes the map's pointer and keys. */

/** @import { Signal } from "../preact.js" */
/** @import { Scene } from "./panel.js" */
import { useApp } from "../context.js";
import { html, useLayoutEffect, useRef, useSignal } from "../preact.js";
import { focusSoon, useSizeOf } from "../ui/browser.js";
import { gl, ZOOM } from "./camera.js";
import { useDeckLayers } from "./deck-layers.js";
import { zoneAt } from "./geometry.js";
import { ARROWS, CLICK_TOLERANCE } from "./input.js";

const PAN = { plain: 20, shift: 100 };

/** @typedef {MouseEvent & {currentTarget: HTMLElement}} SurfaceEvent */

/** @param {{scene: Scene | null, pointer: Signal<number[] | null>}} props */
export function Surface({ scene, pointer }) {
  const { map, placing, stores, view } = useApp();
  const { camera } = map;
  const { element, ready } = useDeck(scene);
  const pressedAt = useRef([0, 0]);

  /**
   * Add the store that is being placed, or else select an area.
   * @param {number} x @param {number} y
   */
  function choose(x, y) {
    if (!scene) return;
    const [{ market }, projection] = [scene, camera.projection.value];
    if (placing.value) {
      stores.add(placing.value, projection.pointAt(x, y));
      focusSoon(`#marker-${view.value.add.length - 1}`);
    } else {
      scene.onPick(market.features[zoneAt(market, projection, x, y)]?.properties.geoid ?? null);
    }
  }
  /** @param {SurfaceEvent} event */
  function onPointerDown(event) {
    pressedAt.current = pixelOf(event);
  }
  /**
   * deck.gl's own click waits for a second one, and is lost if the page is busy.
   * @param {SurfaceEvent} event
   */
  function onClick(event) {
    const [[x, y], [fromX, fromY]] = [pixelOf(event), pressedAt.current];
    if (Math.hypot(x - fromX, y - fromY) <= CLICK_TOLERANCE) choose(x, y);
  }
  /** @param {SurfaceEvent} event */
  function follow(event) {
    pointer.value = event.type === "pointermove" && !event.buttons ? pixelOf(event) : null;
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [{ width, height }, { pointAt }] = [camera.size.value, camera.projection.value];
    const [x, y, arrow] = [width / 2, height / 2, ARROWS[event.key]];
    const step = event.shiftKey ? PAN.shift : PAN.plain;
    if (arrow) camera.lookAt(pointAt(x + arrow[0] * step, y + arrow[1] * step));
    else if (event.key === "+" || event.key === "=") camera.zoomBy(0.5);
    else if (event.key === "-") camera.zoomBy(-0.5);
    else if (event.key === "Enter" || event.key === " ") choose(x, y);
    else if (event.key === "Escape" && !placing.value) scene?.onPick(null);
    else return;
    event.preventDefault();
  }
  return html`<div
    ref=${element} id="surface" tabindex="0" data-ready=${ready || null}
    role="application" aria-label="Map of zones" aria-describedby="map-keys"
    onPointerDown=${onPointerDown} onPointerMove=${follow} onPointerLeave=${follow}
    onClick=${onClick} onKeyDown=${onKeyDown}
  />`;
}

/** @param {SurfaceEvent} event */
function pixelOf({ clientX, clientY, currentTarget }) {
  const { left, top } = currentTarget.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/**
 * Run deck.gl in `element`, and keep it in step with the camera and the scene.
 * @param {Scene | null} scene
 */
function useDeck(scene) {
  const { map, notice } = useApp();
  const { camera } = map;
  const [element, deck, ready] = [
    useRef(null),
    useRef(/** @type {any} */ (null)),
    useSignal(false),
  ];
  const [size, position, layers] = [
    useSizeOf("surface"),
    camera.position.value,
    useDeckLayers(scene),
  ];
  useLayoutEffect(() => {
    deck.current = new gl.Deck({
      parent: element.current,
      viewState: { ...position, ...ZOOM },
      controller: { keyboard: false, dragRotate: false, touchRotate: false },
      // deck.gl also reports a change of size, which is not the user moving the camera.
      onViewStateChange(/** @type {any} */ { viewState, interactionState: is }) {
        if (is.isPanning || is.isZooming || is.inTransition) camera.moveTo(viewState);
      },
      getCursor: (/** @type {any} */ { isDragging }) => (isDragging ? "grabbing" : "inherit"),
      onLoad() {
        // The surface takes the keys, so Tab need not stop at the canvas too.
        deck.current.getCanvas().removeAttribute("tabindex");
        ready.value = true;
      },
      onError(/** @type {Error} */ { message }) {
        notice.value = { title: "The map could not be drawn. It needs WebGL.", lines: [message] };
      },
    });
    return () => deck.current.finalize();
  }, []);
  useLayoutEffect(() => {
    if (size.width && size.height) camera.size.value = size;
  }, [size]);
  useLayoutEffect(() => deck.current.setProps({ viewState: { ...position, ...ZOOM } }), [position]);
  useLayoutEffect(() => deck.current.setProps({ layers }), [layers]);
  return { element, ready: ready.value };
}
