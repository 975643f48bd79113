/** The map: deck.gl's canvas, with markers and names laid over it. */

import { market } from "../state/data.js";
import { addStore } from "../state/edits.js";
import { commit, set, state } from "../state/store.js";
import { waiting } from "../ui/controls.js";
import { byId, focusSoon, h, render } from "../ui/dom.js";
import { zoneName } from "../ui/format.js";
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
import { colouring } from "./colours.js";
import { SLACK } from "./drag.js";
import { labels, markers } from "./markers.js";
import { overlay } from "./overlay.js";
import { changedShapes } from "./shapes.js";

const PAN = { plain: 20, shift: 100 };

/** @returns {() => void} draws the present state */
export function createMap() {
  const surface = byId("surface");
  surface.tabIndex = 0;
  const deck = new gl.Deck({
    parent: surface,
    viewState: { ...camera, ...ZOOM },
    controller: { keyboard: false, dragRotate: false, touchRotate: false },
    onViewStateChange: (/** @type {any} */ { viewState }) => moveTo(viewState),
    onHover: hover,
    getCursor: (/** @type {any} */ { isDragging, isHovering }) =>
      state.placing ? "crosshair" : isDragging ? "grabbing" : isHovering ? "pointer" : "grab",
    onLoad() {
      // The surface takes the keys, so the canvas is no stop of its own.
      deck.getCanvas().removeAttribute("tabindex");
      surface.toggleAttribute("data-ready", true);
    },
    onError: (/** @type {Error} */ { message }) =>
      set({ notice: { title: "The map could not be drawn. It needs WebGL.", lines: [message] } }),
  });
  followCamera(() => {
    deck.setProps({ viewState: { ...camera, ...ZOOM } });
    drawPins();
  });
  listen(surface, (x, y) => deck.isInitialized && deck.pickObject({ x, y, layerIds: ["zones"] }));
  return () => {
    const here = market.value;
    if (here) frame(here);
    const layers = changedShapes(here);
    if (layers) deck.setProps({ layers });
    byId("map").classList.toggle("placing", state.placing !== null);
    drawPins();
    render(byId("overlay"), here ? overlay(here) : market.busy && waiting("Opening the market…"));
  };
}

function drawPins() {
  const here = market.value;
  render(byId("markers"), here && markers(here));
  render(byId("labels"), here && labels(here));
  render(byId("tooltip"), []);
}

/** @param {HTMLElement} surface @param {(x: number, y: number) => any} zoneAt */
function listen(surface, zoneAt) {
  /** @param {number} x @param {number} y */
  function choose(x, y) {
    if (state.placing) {
      addStore(state.placing, projection().pointAt(x, y));
      focusSoon(`#marker-${state.view.add.length - 1}`);
    } else commit({ selected: zoneAt(x, y)?.object?.properties.geoid ?? null });
  }
  let down = [0, 0];
  surface.addEventListener("pointerdown", (event) => {
    down = pixelOfEvent(event);
  });
  // deck.gl's own click waits for a possible second one, and is lost if the page is busy.
  surface.addEventListener("click", (event) => {
    const [x, y] = pixelOfEvent(event);
    if (event.detail < 2 && Math.hypot(x - down[0], y - down[1]) <= SLACK) choose(x, y);
  });
  surface.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [x, y, arrow] = [size.width / 2, size.height / 2, ARROWS[event.key]];
    const step = event.shiftKey ? PAN.shift : PAN.plain;
    if (arrow) lookAt(projection().pointAt(x + arrow[0] * step, y + arrow[1] * step));
    else if (event.key === "+" || event.key === "=") zoomBy(0.5);
    else if (event.key === "-") zoomBy(-0.5);
    else if (event.key === "Enter" || event.key === " ") choose(x, y);
    else if (event.key === "Escape" && !state.placing) commit({ selected: null });
    else return;
    event.preventDefault();
  });
}

/** @param {{layer: {id: string} | null, object: any, index: number, x: number, y: number}} picked */
function hover({ layer, object, index, x, y }) {
  const colours = colouring();
  if (!object || !colours) return render(byId("tooltip"), []);
  const [name, value] =
    layer?.id === "zones"
      ? [zoneName(object.properties), colours.scale.text(colours.values[index])]
      : [object.name || "Unnamed", "Competitor"];
  const [left, top] = [x > size.width - 200, y > size.height - 70];
  const style = {
    translate: `${x + (left ? -12 : 12)}px ${y + (top ? -12 : 12)}px`,
    transform: `translate(${left ? -100 : 0}%, ${top ? -100 : 0}%)`,
  };
  render(byId("tooltip"), h("p", { style }, h("strong", {}, name), value));
}
