/** The map: deck.gl's canvas, with markers and names laid over it. */

import { isOpening } from "../state/data.js";
import { addStore } from "../state/edits.js";
import { set, state } from "../state/store.js";
import { waiting } from "../ui/controls.js";
import { byId, focusSoon, render } from "../ui/dom.js";
import {
  ARROWS,
  camera,
  followCamera,
  frame,
  gl,
  lookAt,
  moveTo,
  pixelOfEvent,
  projection,
  size,
  ZOOM,
  zoomBy,
} from "./camera.js";
import { SLACK } from "./drag.js";
import { labels } from "./labels.js";
import { overlay } from "./overlay.js";
import { pointing, sceneOutlines } from "./pointing.js";
import { scene } from "./scene.js";
import { shapes } from "./shapes.js";
import { zoneAt } from "./zones.js";

const PAN = { plain: 20, shift: 100 };

/** Where the mouse is, while it is over the map. @type {[number, number] | null} */
let pointer = null;

/** @returns {() => void} draws the present state */
export function createMap() {
  const surface = byId("surface");
  surface.tabIndex = 0;
  const deck = new gl.Deck({
    parent: surface,
    viewState: { ...camera, ...ZOOM },
    controller: { keyboard: false, dragRotate: false, touchRotate: false },
    // deck.gl also reports a change of size, which is not the user moving the camera.
    onViewStateChange: (/** @type {any} */ { viewState, interactionState: is }) => {
      if (is.isPanning || is.isZooming || is.inTransition) moveTo(viewState);
    },
    getCursor: (/** @type {any} */ { isDragging }) => (isDragging ? "grabbing" : "inherit"),
    onLoad() {
      // The surface takes the keys, so the canvas is no stop of its own.
      deck.getCanvas().removeAttribute("tabindex");
      surface.toggleAttribute("data-ready", true);
    },
    onError: (/** @type {Error} */ { message }) =>
      set({ notice: { title: "The map could not be drawn. It needs WebGL.", lines: [message] } }),
  });
  /** @type {unknown} */
  let given = null;
  function draw() {
    const here = scene();
    const layers = here && shapes(here);
    // A redraw is the dearest thing here, so it is asked for only when something differs.
    if (layers !== given) deck.setProps({ layers: layers ?? [] });
    given = layers;
    render(byId("markers"), here?.markers());
    render(byId("rings"), here && sceneOutlines(here));
    render(byId("labels"), here && labels(here));
    drawPointing();
  }
  followCamera(() => {
    deck.setProps({ viewState: { ...camera, ...ZOOM } });
    draw();
  });
  followPointer(surface);
  surface.addEventListener("keydown", onKey);
  return () => {
    const here = scene();
    if (here) frame(here.ground);
    byId("map").classList.toggle("placing", state.placing !== null);
    draw();
    render(byId("overlay"), here ? overlay(here) : isOpening() && waiting("Opening the market…"));
  };
}

function drawPointing() {
  const here = scene();
  const found = here && pointing(here, pointer);
  render(byId("outlines"), found?.outlines);
  render(byId("tooltip"), found?.tooltip);
}

/** Add the store that is being placed, or else select a zone. @param {number} x @param {number} y */
function choose(x, y) {
  const here = scene();
  if (!here) return;
  if (state.placing) {
    addStore(state.placing, projection().pointAt(x, y));
    focusSoon(`#marker-${state.view.add.length - 1}`);
  } else {
    const zone = here.ground.features[zoneAt(here.ground, projection(), x, y)];
    here.pick(zone?.properties.geoid ?? null);
  }
}

/** @param {HTMLElement} surface */
function followPointer(surface) {
  let down = [0, 0];
  surface.addEventListener("pointerdown", (event) => {
    down = pixelOfEvent(event);
  });
  // deck.gl's own click waits for a possible second one, and is lost if the page is busy.
  surface.addEventListener("click", (event) => {
    const [x, y] = pixelOfEvent(event);
    if (Math.hypot(x - down[0], y - down[1]) <= SLACK) choose(x, y);
  });
  for (const type of /** @type {const} */ (["pointermove", "pointerleave"])) {
    surface.addEventListener(type, (event) => {
      pointer = type === "pointermove" && !event.buttons ? pixelOfEvent(event) : null;
      drawPointing();
    });
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const [x, y, arrow] = [size.width / 2, size.height / 2, ARROWS[event.key]];
  const step = event.shiftKey ? PAN.shift : PAN.plain;
  if (arrow) lookAt(projection().pointAt(x + arrow[0] * step, y + arrow[1] * step));
  else if (event.key === "+" || event.key === "=") zoomBy(0.5);
  else if (event.key === "-") zoomBy(-0.5);
  else if (event.key === "Enter" || event.key === " ") choose(x, y);
  else if (event.key === "Escape" && !state.placing) scene()?.pick(null);
  else return;
  event.preventDefault();
}
