// The exported map's script. Users' text reaches the page only as text nodes.

import { BASEMAP_CREDIT, basemapLayer, findBasemap } from "../static/basemap.js";
import { MARKERS, fitView, labelLayers, markerIcon, markerLayer } from "../static/layers.js";
import { markOf, numberLayer, outlineLayer, zoneLayer } from "../static/layers.js";
import { LAYERS, cellScale, cssSwatch, perKm2, scaleOf } from "../static/scales.js";

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const ofCells = Boolean(content.cell_layers);
const offered = content.cell_layers ?? LAYERS.filter((layer) => layer.id in content.values);
const planned = content.stores.filter((store) => store.number).sort((a, b) => a.number - b.number);
const numbered = (store) => (markOf(store) ? `${markOf(store)}. ${store.name}` : store.name);
const tradeAreas = content.stores
  .filter((store) => "standing" in store) // the open ones
  .map((store) => ({ ...store, name: numbered(store) }));
// In the order of drawing.
const points = {
  competitor: content.competitors,
  closed: content.closed,
  center: content.centers,
  store: content.stores.filter((store) => !markOf(store)),
  site: content.sites,
  proposed: content.stores.filter((store) => store.letter),
  planned,
};
const LISTED = ["site", "proposed", "planned"];
const labelOfKind = (kind) => (kind === "planned" ? content.numbered.label : MARKERS[kind].label);
const driveTimes = content.drive_times && {
  type: "MultiLineString",
  coordinates: content.drive_times.outlines,
};
const RING = { getLineColor: [23, 32, 51], getLineWidth: 1.6 };
const ZOOMS = { minZoom: 1, maxZoom: 16 };

const state = {
  layer: offered.find((layer) => layer.id === content.layer),
  segment: content.segments.find((segment) => segment.id === content.segment),
  hidden: new Set(["streets", ...content.hidden]),
  basemap: null,
  view: wholeMarket(),
  scales: new Map(),
  painted: null,
};

function element(tag, props, ...children) {
  const made = Object.assign(document.createElement(tag), props);
  made.append(...children);
  return made;
}

function wholeMarket() {
  const legend = getComputedStyle(byId("legend"));
  const covered = legend.position === "absolute" ? Number.parseFloat(legend.width) : 0;
  return fitView(content.bounds, byId("map").clientWidth, byId("map").clientHeight, covered);
}

const valuesOf = (layer) =>
  layer.id === "specialty" ? state.segment.values : content.values[layer.id];
const titleOf = (layer) =>
  layer.id === "specialty" ? `${state.segment.label} specialty` : layer.label;

function choose(layer) {
  state.layer = layer;
  const scale = (one) =>
    ofCells ? cellScale(one) : scaleOf(one, valuesOf(one), { stores: tradeAreas });
  state.scales = new Map(offered.map((one) => [one, scale(one)]));
  for (const button of byId("layers").children) {
    button.setAttribute("aria-pressed", button.value === layer.id);
  }
  byId("segment").hidden = layer.id !== "specialty";
  byId("measure").hidden = !(layer.kind === "dollars" && content.land_km2);
  const dense = !byId("measure").hidden && byId("measure").value === "km2";
  const [{ unit }, values] = dense
    ? perKm2(layer, valuesOf(layer), content.land_km2)
    : [layer, valuesOf(layer)];
  // The dashboard's classes are those of the layer, the segment and the measure that it showed.
  const opening = layer.id === content.layer && state.segment?.id === (content.segment ?? undefined);
  const breaks = (opening && byId("measure").value === "km2" && content.breaks) || undefined;
  const painting = layer.kind === "dollars" ? scaleOf(layer, values, { breaks }) : scale(layer);
  state.painted = { values, scale: painting };
  const rows = painting.legend.map(({ colors, label }) => {
    const swatch = element("i", { style: `background: ${cssSwatch(colors)}` });
    return element("li", {}, swatch, label);
  });
  byId("legend").replaceChildren(
    element("h2", {}, titleOf(layer)),
    element("small", {}, unit),
    element("ul", { className: layer.kind === "store" ? "apart" : "" }, ...rows),
  );
  draw();
}

function draw() {
  const { painted, view, hidden } = state;
  const shown = (kind) => (hidden.has(kind) ? [] : points[kind]);
  const streets = !hidden.has("streets") && state.basemap;
  const named = {
    stores: shown("store"),
    places: content.places,
    markers: [...LISTED, "center", "closed"].flatMap(shown),
  };
  // In steps, so that names are not laid out again on every frame of a zoom.
  const labelZoom = Math.floor(view.zoom * 4) / 4;
  const [competitors, ...ours] = Object.keys(points).map((kind) => {
    // The first of a list lies on top.
    const stacked = LISTED.includes(kind) ? [...shown(kind)].reverse() : shown(kind);
    return [markerLayer(kind, stacked), LISTED.includes(kind) && numberLayer(kind, stacked)];
  });
  map.setProps({
    viewState: { ...view, ...ZOOMS },
    layers: [
      zoneLayer(content.zones, painted.values, painted.scale),
      streets && basemapLayer(streets),
      outlineLayer("counties", content.counties),
      driveTimes && !hidden.has("drive-times") && outlineLayer("drive-times", driveTimes, RING),
      competitors,
      !hidden.has("names") && labelLayers(named, labelZoom),
      ours,
    ],
  });
  byId("credits").textContent = [...content.credits, ...(streets ? [BASEMAP_CREDIT] : [])].join(
    " · ",
  );
  drawRuler(view);
}

function drawRuler({ latitude, zoom }) {
  const kmPerPixel = (40_075 * Math.cos((latitude * Math.PI) / 180)) / (512 * 2 ** zoom);
  const most = 120 * kmPerPixel;
  const power = 10 ** Math.floor(Math.log10(most));
  const km = power * [5, 2, 1].find((step) => step * power <= most * 1.001);
  byId("ruler").style.width = `${km / kmPerPixel}px`;
  byId("ruler").textContent = km < 1 ? `${Math.round(km * 1000)} m` : `${km} km`;
}

function look(view) {
  const zoom = Math.min(Math.max(view.zoom, ZOOMS.minZoom), ZOOMS.maxZoom);
  state.view = { longitude: view.longitude, latitude: view.latitude, zoom };
  byId("tooltip").hidden = true;
  draw();
}

function describeZone({ geoid, place, county }, at) {
  const known = [
    ["Residents", content.population[at]?.toLocaleString("en-US")],
    ["Shops", content.shops?.[at].toLocaleString("en-US")],
    ["Land, km²", content.land_km2?.[at].toLocaleString("en-US", { maximumFractionDigits: 1 })],
  ].filter(([, text]) => text);
  const rows = offered.map((layer) => {
    const label = layer.kind === "store" ? "Primary store" : titleOf(layer);
    const value = ofCells ? layer.values[at] : valuesOf(layer)[at];
    return [label, state.scales.get(layer).text(value ?? Number.NaN), layer === state.layer];
  });
  const name = `${ofCells ? "Cell" : "Zone"} ${geoid}`;
  return {
    title: place ?? name,
    under: [county, place && name].filter(Boolean).join(" · "),
    rows: [...known, ...rows],
  };
}

function tell({ layer, object, index, x, y }) {
  const tip = byId("tooltip");
  tip.hidden = !object;
  if (!object) return;
  const { title, under, rows } =
    layer.id === "zones"
      ? describeZone(object.properties, index)
      : { title: numbered(object), under: labelOfKind(layer.id), rows: object.rows };
  const cells = rows.flatMap(([label, text, current]) => {
    const props = { className: current ? "current" : "" };
    return [element("dt", props, label), element("dd", props, text)];
  });
  tip.replaceChildren(
    element("h2", {}, title),
    element("small", {}, under),
    element("dl", {}, ...cells),
  );
  const beside = (at, size, room) => Math.max(4, at + 16 + size > room ? at - 16 - size : at + 16);
  tip.style.left = `${beside(x, tip.offsetWidth, byId("map").clientWidth)}px`;
  tip.style.top = `${beside(y, tip.offsetHeight, byId("map").clientHeight)}px`;
}

function addSwitch(key, ...label) {
  const box = element("input", { type: "checkbox", name: key, checked: !state.hidden.has(key) });
  box.onchange = async () => {
    // Only now does the page use the network, so opening it tells no one.
    if (key === "streets" && box.checked) {
      state.basemap ??= await findBasemap().catch(() => null);
      byId("offline").hidden = Boolean(state.basemap);
      box.checked &&= Boolean(state.basemap);
    }
    state.hidden[box.checked ? "delete" : "add"](key);
    draw();
  };
  byId("switches").append(element("label", {}, box, ...label));
}

const map = new deck.Deck({
  parent: byId("map"),
  viewState: state.view,
  controller: {
    dragRotate: false,
    touchRotate: false,
    keyboard: { rotateSpeedX: 0, rotateSpeedY: 0 },
  },
  pickingRadius: 2,
  getCursor: ({ isDragging }) => (isDragging ? "grabbing" : "default"),
  onViewStateChange: ({ viewState }) => look(viewState),
  onHover: tell,
  onClick: tell,
  onLoad: () => byId("fallback").remove(),
  onAfterRender: () => {
    if (map.props.layers.length) byId("map").dataset.drawn = state.layer.id;
  },
});
globalThis.candyMap = map;

for (const layer of offered) {
  const props = { type: "button", value: layer.id, onclick: () => choose(layer) };
  byId("layers").append(element("button", props, layer.label));
}
for (const [kind, found] of Object.entries(points).reverse()) {
  const count = element("small", {}, found.length.toLocaleString("en-US"));
  if (found.length) addSwitch(kind, markerIcon(kind), `${labelOfKind(kind)}s`, count);
}
if (driveTimes) addSwitch("drive-times", content.drive_times.label);
addSwitch("names", "Names");
addSwitch("streets", "Streets and water", element("small", {}, "online"));
for (const kind of LISTED) {
  document.querySelectorAll(`#${kind} button`).forEach((button, at) => {
    button.onclick = () => {
      look({ longitude: points[kind][at].lon, latitude: points[kind][at].lat, zoom: 11.5 });
      byId("map").scrollIntoView({ block: "nearest" });
    };
  });
}
byId("segment").value = content.segment;
byId("segment").onchange = ({ target }) => {
  state.segment = content.segments[target.selectedIndex];
  choose(state.layer);
};
byId("measure").onchange = () => choose(state.layer);
byId("zoom-in").onclick = () => look({ ...state.view, zoom: state.view.zoom + 1 });
byId("zoom-out").onclick = () => look({ ...state.view, zoom: state.view.zoom - 1 });
byId("fit").onclick = () => look(wholeMarket());
choose(state.layer);
// Again, now that the buttons and the legend have taken their room.
look(content.camera ?? wholeMarket());
