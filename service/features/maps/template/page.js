// The exported map's script. Users' text reaches the page only as text nodes.

/** @import { MarkerKind } from "../static/layers.js" */
/** @import { Layer, Scale } from "../static/scales.js" */
/** @import { TradeArea } from "../static/trade-areas.js" */
/** @import { Content, Marker, ScreeningLayer, Zone } from "./content.js" */

import { BASEMAP_CREDIT, basemapLayer, findBasemap } from "../static/basemap.js";
import {
  BORDER_KEY,
  borderLayer,
  fitView,
  inArea,
  labelLayers,
  MARKERS,
  markerIcon,
  markerLayer,
  markOf,
  numberLayer,
  outlineLayer,
  zoneLayer,
} from "../static/layers.js";
import { cellScale, cssSwatch, LAYERS, perKm2, scaleOf } from "../static/scales.js";
import { paintSides, sideLayers, splitDeck, storeRing } from "../static/trade-areas.js";

/** @typedef {Layer | ScreeningLayer} AnyLayer */
/** @typedef {ReturnType<typeof fitView>} View */
/** @typedef {{title: string, under: string, rows: [string, string, boolean?][]}} Tooltip */
/** @typedef {{layer: {id: MarkerKind}, object?: Marker | {properties: Zone}, index: number, x: number, y: number}} Picked */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [segmentMenu, measureMenu] = /** @type {HTMLSelectElement[]} */ (
  ["segment", "measure"].map(byId)
);
/** @type {Content} */
const content = JSON.parse(byId("content").textContent);
/** @type {AnyLayer[]} */
const offered = content.cell_layers ?? LAYERS.filter((layer) => layer.id in content.values);
const numbered = (/** @type {Marker} */ store) =>
  markOf(store) ? `${markOf(store)}. ${store.name}` : store.name;
const openStores = content.stores.flatMap(({ standing, ...store }) =>
  standing === undefined ? [] : [{ ...store, standing, name: numbered(store) }],
);
/** In the order of drawing. @type {Record<MarkerKind, Marker[]>} */
const points = {
  competitor: content.competitors,
  center: content.centers,
  store: content.stores.filter((store) => !markOf(store)),
  closed: content.closed,
  "closed-competitor": content.closed_competitors ?? [],
  "new-competitor": content.new_competitors ?? [],
  site: content.sites,
  proposed: content.stores.filter((store) => store.letter),
  planned: content.stores
    .filter((store) => store.number)
    .sort((a, b) => Number(a.number) - Number(b.number)),
};
const KINDS = /** @type {MarkerKind[]} */ (Object.keys(points));
/** The kinds that have a list beside the map. @type {MarkerKind[]} */
const LISTED = ["site", "proposed", "planned"];
/** Further kinds that names keep clear of. @type {MarkerKind[]} */
const UNNAMED = ["center", "closed", "new-competitor"];
const labelOfKind = (/** @type {MarkerKind} */ kind) =>
  kind === "planned" ? content.numbered.label : MARKERS[kind].label;
const driveTimes = content.drive_times && {
  type: "MultiLineString",
  coordinates: content.drive_times.outlines,
};
const moves = { type: "MultiLineString", coordinates: content.moves ?? [] };
const TERRITORY = { getLineColor: [176, 42, 143], getLineWidth: 1.5 };
const MOVE = { getLineColor: [179, 38, 30], getLineWidth: 3 };
const RING = { getLineColor: [23, 32, 51], getLineWidth: 1.6 };
const CONTROLLER = {
  dragRotate: false,
  touchRotate: false,
  keyboard: { rotateSpeedX: 0, rotateSpeedY: 0 },
};
/** With more zones than this, their borders hide the colours until the map is zoomed in. */
const MANY_ZONES = { count: 10_000, zoom: 7.5 };
/** Laying out all of a country's names would take seconds. */
const MOST_PLACES = 200;
/** With more of our stores in view, their names would hide the map. */
const CROWD = 40;
const counted = content.zones.features.map(inArea);
const ZOOMS = { minZoom: 1, maxZoom: 16 };

const state = {
  layer: offered.find((layer) => layer.id === content.layer) ?? offered[0],
  segment: content.segments.find((segment) => segment.id === content.segment),
  hidden: new Set(["streets", ...content.hidden]),
  basemap: /** @type {Awaited<ReturnType<typeof findBasemap>> | null} */ (null),
  view: wholeMarket(),
  /** For the tooltips, which give every layer's value. @type {Map<AnyLayer, Scale>} */
  scales: new Map(),
  painted: /** @type {{values: number[], scale: Scale} | null} */ (null),
  /** In place of `painted`, on a map of customers. */
  sides: /** @type {ReturnType<typeof paintSides> | null} */ (null),
};

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, props: object, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
const element = (tag, props, ...children) => {
  const made = Object.assign(document.createElement(tag), props);
  made.append(...children);
  return made;
};

/** @param {number[]} bounds */
function inOneSide(bounds) {
  return fitView(bounds, byId("map").clientWidth / 2, byId("map").clientHeight);
}

function wholeMarket() {
  if (content.trade_areas) return inOneSide(content.bounds);
  const legend = getComputedStyle(byId("legend"));
  const covered = legend.position === "absolute" ? Number.parseFloat(legend.width) : 0;
  return fitView(content.bounds, byId("map").clientWidth, byId("map").clientHeight, covered);
}

const segmentOf = (/** @type {AnyLayer} */ layer) =>
  layer.id === "specialty" ? state.segment : undefined;
const valuesOf = (/** @type {AnyLayer} */ layer) =>
  segmentOf(layer)?.values ?? content.values[layer.id];
const isTradeAreas = (/** @type {AnyLayer} */ layer) => "kind" in layer && layer.kind === "store";

/** @param {AnyLayer} layer */
function titleOf(layer) {
  const segment = segmentOf(layer);
  return segment ? `${segment.label} specialty` : layer.label;
}

/** @param {AnyLayer} layer */
function choose(layer) {
  state.layer = layer;
  const scale = (/** @type {AnyLayer} */ one) =>
    "shades" in one ? cellScale(one) : scaleOf(one, valuesOf(one), { stores: openStores, counted });
  state.scales = new Map(offered.map((one) => [one, scale(one)]));
  for (const button of byId("layers").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === layer.id));
  }
  const inDollars = "kind" in layer && layer.kind === "dollars";
  const byArea = measureMenu.value === "km2";
  segmentMenu.hidden = layer.id !== "specialty";
  measureMenu.hidden = !(inDollars && content.land_km2);
  const [{ unit }, values] =
    inDollars && byArea && content.land_km2
      ? perKm2(layer, valuesOf(layer), content.land_km2)
      : [layer, valuesOf(layer)];
  // The dashboard's classes are those of the layer, the segment and the measure that it showed.
  const opening =
    layer.id === content.layer && state.segment?.id === (content.segment ?? undefined);
  const breaks = opening && byArea ? content.breaks : undefined;
  const painting = inDollars ? scaleOf(layer, values, { breaks, counted }) : scale(layer);
  state.painted = { values, scale: painting };
  showLegend(titleOf(layer), unit, painting, isTradeAreas(layer) ? "apart" : "");
  draw();
}

/** @param {TradeArea} area */
function compare(area) {
  state.sides = paintSides(area, content.zones.features.length);
  const figures = area.figures.map(([label, text]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, text)),
  );
  byId("figures").replaceChildren(...figures);
  showLegend(area.name, "Each zone's share of the store's trade", state.sides.scale);
  look(inOneSide(area.bounds));
}

/** @param {string} title @param {string} unit @param {Scale} scale */
function showLegend(title, unit, scale, className = "") {
  const rows = scale.legend.map(({ colors, label }) => {
    const swatch = element("i", { style: `background: ${cssSwatch(colors)}` });
    return element("li", {}, swatch, label);
  });
  byId("legend").replaceChildren(
    element("h2", {}, title),
    element("small", {}, unit),
    element("ul", { className }, ...rows),
    ...(content.border ? [element("p", { className: "border-key" }, BORDER_KEY)] : []),
    ...(content.territories
      ? [element("p", { className: "border-key territory-key" }, "Protected territory")]
      : []),
  );
}

function draw() {
  const { painted, sides, view, hidden } = state;
  const shown = (/** @type {MarkerKind} */ kind) => (hidden.has(kind) ? [] : points[kind]);
  const streets = !hidden.has("streets") && state.basemap;
  const stores = sides ? [{ ...sides.area, rows: [] }] : inView(shown("store"), view);
  const [ourNames, unnamed] = stores.length > CROWD ? [[], stores] : [stores, []];
  const { places } = content;
  const named = {
    stores: ourNames,
    places: places.length > MOST_PLACES ? inView(places, view).slice(0, MOST_PLACES) : places,
    markers: [...unnamed, ...LISTED.flatMap(shown), ...UNNAMED.flatMap(shown)],
  };
  // In steps, so that names are not laid out again on every frame of a zoom.
  const labelZoom = Math.floor(view.zoom * 4) / 4;
  const [competitors, ...ours] = KINDS.map((kind) => {
    // The first of a list lies on top.
    const stacked = LISTED.includes(kind) ? [...shown(kind)].reverse() : shown(kind);
    return [markerLayer(kind, stacked), LISTED.includes(kind) && numberLayer(kind, stacked)];
  });
  const stroked = counted.length < MANY_ZONES.count || view.zoom >= MANY_ZONES.zoom;
  map.setProps({
    viewState: { ...view, ...ZOOMS },
    layers: [
      painted && zoneLayer(content.zones, painted.values, painted.scale, { stroked }),
      sides && sideLayers(content.zones, sides),
      streets && basemapLayer(streets),
      outlineLayer("counties", content.counties),
      borderLayer(content.border),
      content.territories && outlineLayer("territories", content.territories, TERRITORY),
      driveTimes && !hidden.has("drive-times") && outlineLayer("drive-times", driveTimes, RING),
      competitors,
      moves.coordinates.length > 0 && !hidden.has("closed") && outlineLayer("moves", moves, MOVE),
      !hidden.has("names") && labelLayers(named, labelZoom),
      ours,
      sides && storeRing(sides.area),
    ],
  });
  byId("credits").textContent = [...content.credits, ...(streets ? [BASEMAP_CREDIT] : [])].join(
    " · ",
  );
  drawRuler(view);
}

/**
 * The points in or just around the view.
 * @template {{lon: number, lat: number}} P @param {P[]} points @param {View} view
 */
function inView(points, { longitude, latitude, zoom }) {
  const { clientWidth, clientHeight } = byId("map");
  const [across, up] = [clientWidth, clientHeight].map((pixels) => (0.4 * pixels) / 2 ** zoom);
  return points.filter(
    ({ lon, lat }) => Math.abs(lon - longitude) < across && Math.abs(lat - latitude) < up,
  );
}

/** @param {View} view */
function drawRuler({ latitude, zoom }) {
  const kmPerPixel = (40_075 * Math.cos((latitude * Math.PI) / 180)) / (512 * 2 ** zoom);
  const most = 120 * kmPerPixel;
  const power = 10 ** Math.floor(Math.log10(most));
  const km = power * ([5, 2].find((step) => step * power <= most * 1.001) ?? 1);
  byId("ruler").style.width = `${km / kmPerPixel}px`;
  byId("ruler").textContent = km < 1 ? `${Math.round(km * 1000)} m` : `${km} km`;
}

/** @param {View} view */
function look(view) {
  const zoom = Math.min(Math.max(view.zoom, ZOOMS.minZoom), ZOOMS.maxZoom);
  state.view = { longitude: view.longitude, latitude: view.latitude, zoom };
  byId("tooltip").hidden = true;
  draw();
}

/** @param {Zone} zone @param {number} at Its place in the zones. @returns {Tooltip} */
function describeZone({ geoid, place, county }, at) {
  /** @type {Tooltip["rows"]} */
  const rows = [];
  const facts = {
    Residents: content.population,
    Shops: content.shops,
    "Land, km²": content.land_km2,
  };
  for (const [label, values] of Object.entries(facts)) {
    const text = values?.[at]?.toLocaleString("en-US", { maximumFractionDigits: 1 });
    if (text) rows.push([label, text]);
  }
  for (const [layer, scale] of state.scales) {
    const label = isTradeAreas(layer) ? "Primary store" : titleOf(layer);
    const value = "shades" in layer ? layer.values[at] : valuesOf(layer)[at];
    rows.push([label, scale.text(value ?? Number.NaN), layer === state.layer]);
  }
  if (state.sides) {
    const { values, scale } = state.sides;
    rows.push(["Observed", scale.text(values[0][at])], ["Modelled", scale.text(values[1][at])]);
  }
  const name = content.zone_kind ?? `${content.cell_layers ? "Cell" : "Zone"} ${geoid}`;
  return {
    title: place ?? name,
    under: [county, place && name, !counted[at] && "in the buffer"].filter(Boolean).join(" · "),
    rows,
  };
}

/** @param {Picked} picked */
function showTooltip({ layer, object, index, x, y }) {
  const tip = byId("tooltip");
  tip.hidden = !object;
  if (!object) return;
  /** @type {Tooltip} */
  const { title, under, rows } =
    "properties" in object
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
  /** @type {(at: number, size: number, room: number) => number} */
  const beside = (at, size, room) => Math.max(4, at + 16 + size > room ? at - 16 - size : at + 16);
  tip.style.left = `${beside(x, tip.offsetWidth, byId("map").clientWidth)}px`;
  tip.style.top = `${beside(y, tip.offsetHeight, byId("map").clientHeight)}px`;
}

/** @param {string} key @param {(Node | string)[]} label */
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

const map = new (Reflect.get(globalThis, "deck").Deck)({
  parent: byId("map"),
  viewState: state.view,
  ...(content.trade_areas ? splitDeck(CONTROLLER) : { controller: CONTROLLER }),
  pickingRadius: 2,
  getCursor: ({ isDragging = false }) => (isDragging ? "grabbing" : "default"),
  onViewStateChange: (/** @type {{viewState: View}} */ { viewState }) => look(viewState),
  onHover: showTooltip,
  onClick: showTooltip,
  onLoad: () => byId("fallback").remove(),
  onAfterRender: () => {
    if (map.props.layers.length) byId("map").dataset.drawn = state.layer?.id ?? content.layer;
  },
});
Object.assign(globalThis, { candyMap: map });

for (const layer of offered) {
  const props = { type: "button", value: layer.id, onclick: () => choose(layer) };
  byId("layers").append(element("button", props, layer.label));
}
for (const kind of [...KINDS].reverse()) {
  const found = points[kind];
  const count = element("small", {}, found.length.toLocaleString("en-US"));
  if (found.length) addSwitch(kind, markerIcon(kind), `${labelOfKind(kind)}s`, count);
}
if (content.drive_times) addSwitch("drive-times", content.drive_times.label);
addSwitch("names", "Names");
addSwitch("streets", "Streets and water", element("small", {}, "online"));
for (const kind of [...LISTED, /** @type {const} */ ("closed")]) {
  byId(kind)
    ?.querySelectorAll("button")
    .forEach((button, at) => {
      button.onclick = () => {
        look({ longitude: points[kind][at].lon, latitude: points[kind][at].lat, zoom: 11.5 });
        byId("map").scrollIntoView({ block: "nearest" });
      };
    });
}
segmentMenu.value = content.segment ?? "";
segmentMenu.onchange = () => {
  state.segment = content.segments[segmentMenu.selectedIndex];
  choose(state.layer);
};
measureMenu.onchange = () => choose(state.layer);
byId("zoom-in").onclick = () => look({ ...state.view, zoom: state.view.zoom + 1 });
byId("zoom-out").onclick = () => look({ ...state.view, zoom: state.view.zoom - 1 });
byId("fit").onclick = () => look(wholeMarket());
if (content.trade_areas) {
  const { stores, opening } = content.trade_areas;
  const storeMenu = /** @type {HTMLSelectElement} */ (byId("store"));
  storeMenu.onchange = () => compare(stores[storeMenu.selectedIndex]);
  storeMenu.selectedIndex = opening;
  compare(stores[opening]);
} else {
  choose(state.layer);
  // Again, now that the buttons and the legend have taken their room.
  look(content.camera ?? wholeMarket());
}
