// The layers that colour the zones, with their scales and legends.
// The ramps follow ColorBrewer and the categories Paul Tol's "muted" scheme, lightened. Every ramp
// darkens step by step, so its order survives colour blindness, and printing in grey.

import { dollars, shortDollars } from "./money.js";

/** @typedef {[number, number, number]} Color */
/**
 * @typedef {object} Layer
 * @property {string} id Its key in the zone values, and its `mode` in a view link.
 * @property {string} label
 * @property {string} unit What the legend measures.
 * @property {"dollars" | "share" | "store"} kind
 * @property {string} none What an uncoloured zone means.
 * @property {string[]} colors
 */
/**
 * @typedef {object} Scale
 * @property {(value: number) => Color} color
 * @property {(value: number) => string} text A zone's value, for its tooltip.
 * @property {{colors: Color[], label: string}[]} legend
 * @property {number[]} breaks Where each class after the first starts.
 */
/**
 * @typedef {object} Located
 * @property {string} name
 * @property {number} lon
 * @property {number} lat
 * @property {number | null} standing Its place by sales, from 0; null for an added store.
 */

/** @type {Layer[]} */
export const LAYERS = [
  {
    id: "demand",
    label: "Demand",
    unit: "Dollars a year in each zone",
    kind: "dollars",
    none: "No demand",
    colors: ["#f0f9d8", "#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#25479c"],
  },
  {
    id: "specialty",
    label: "Specialty",
    unit: "The segment's dollars a year in each zone",
    kind: "dollars",
    none: "Below critical mass",
    colors: ["#c6dbef", "#a6bfe0", "#909fcd", "#8c7cba", "#8856a7", "#6e2585"],
  },
  {
    id: "share",
    label: "Our share",
    unit: "Our share of each zone's demand, before supply caps",
    kind: "share",
    none: "No sales of ours",
    colors: ["#dcf0cf", "#b5dfa8", "#86c98a", "#4dae6d", "#238b55", "#00613a"],
  },
  {
    id: "uncaptured",
    label: "Uncaptured",
    unit: "Dollars a year in each zone that no store of ours captures",
    kind: "dollars",
    none: "Nothing uncaptured",
    colors: ["#fff6cf", "#fee391", "#fec44f", "#fb9429", "#d95f0e", "#993404"],
  },
  {
    id: "primary",
    label: "Trade areas",
    unit: "The store of ours that takes the most from each zone",
    kind: "store",
    none: "No sales of ours",
    colors: [
      ...["#9cd4f0", "#d5808e", "#e3d58e", "#3f9159", "#6557a6"],
      ...["#b864aa", "#64b8aa", "#aaaa56", "#9c4872"],
    ],
  },
];

/** @type {Color} */
export const NO_VALUE = [232, 234, 237];
/** For the stores that have no colour of their own. @type {Color[]} */
const GREYS = [
  [205, 208, 213],
  [179, 183, 190],
  [153, 158, 166],
  [127, 132, 141],
];
const SHARE_BREAKS = [0.05, 0.15, 0.3, 0.5, 0.7];

/** `12.5%`. @param {number} share */
export const percent = (share) => `${Number((share * 100).toFixed(1))}%`;

/** The background of a legend's entry: its colours side by side. @param {Color[]} colors */
export function cssSwatch(colors) {
  const written = colors.map((color) => `rgb(${color.join(" ")})`);
  const stripes = written.map((color, at) => `${color} 0 ${(100 * (at + 1)) / colors.length}%`);
  return colors.length === 1 ? written[0] : `linear-gradient(90deg, ${stripes.join(", ")})`;
}

/**
 * A layer of dollars by land area. Zones hold about as many people each, so by their totals the
 * large, empty ones look the richest.
 * @param {Layer} layer
 * @param {number[]} values
 * @param {number[]} landKm2 Each zone's, above 0.
 * @returns {[Layer, number[]]}
 */
export const perKm2 = (layer, values, landKm2) => [
  { ...layer, unit: layer.unit.replace("in each zone", "per km²") },
  values.map((value, at) => value / (landKm2[at] ?? Number.NaN)),
];

/**
 * The scale of one layer. Pass an earlier scale's `breaks` to hold the classes still while a
 * scenario changes, so that a change of colour means a change of value.
 * @param {Layer} layer
 * @param {number[]} values One for each zone.
 * @param {{stores?: Located[], breaks?: number[], counted?: boolean[]}} [options]
 *   `stores` as `primary` counts them. Only the zones that are `counted` decide the classes.
 * @returns {Scale}
 */
export function scaleOf(layer, values, { stores = [], breaks, counted } = {}) {
  const palette = layer.colors.map(parseColor);
  if (layer.kind === "store") return storeScale(layer, values, stores, palette);
  const isShare = layer.kind === "share";
  const own = counted ? values.filter((_, at) => counted[at]) : values;
  const starts = breaks ?? (isShare ? SHARE_BREAKS : quantileBreaks(own, palette.length));
  const short = isShare ? percent : shortDollars;
  // With fewer classes than colours, spread them over the ramp.
  const step = (palette.length - 1) / Math.max(starts.length, 1);
  const shade = (/** @type {number} */ at) =>
    palette[starts.length ? Math.round(at * step) : palette.length >> 1] ?? NO_VALUE;
  const most = values.reduce((one, other) => Math.max(one, other), 0);
  const classes = [0, ...starts].map((low, at) => {
    const high = starts[at];
    const open = low ? `${short(low)} or more` : `Up to ${short(most)}`;
    const label = !high ? open : low ? `${short(low)} to ${short(high)}` : `Under ${short(high)}`;
    return { colors: [shade(at)], label };
  });
  const none = values.some((value) => !(value > 0)) ? [{ colors: [NO_VALUE], label: layer.none }] : [];
  return {
    color: (value) => (value > 0 ? shade(starts.filter((low) => value >= low).length) : NO_VALUE),
    text: isShare ? percent : dollars,
    legend: [...(most > 0 ? classes.reverse() : []), ...none],
    breaks: starts,
  };
}

/**
 * @typedef {object} CellLayer A screening layer. The server has put each cell in a class.
 * @property {number} decimals
 * @property {number[]} classes An index in `shades` for each cell, or -1.
 * @property {{color: string, label: string}[]} shades
 */

/**
 * Its `color` takes a cell's class, and its `text` the cell's value.
 * @param {CellLayer} layer
 * @param {string[]} [colors] In place of the layer's own.
 * @returns {Scale}
 */
export function cellScale({ decimals, classes, shades }, colors = shades.map((one) => one.color)) {
  const palette = colors.map(parseColor);
  const color = (/** @type {number} */ at) => palette[at] ?? NO_VALUE;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const none = classes.includes(-1) ? [{ colors: [NO_VALUE], label: "No value" }] : [];
  return {
    color,
    text: (value) => (Number.isNaN(value) ? "No value" : value.toLocaleString("en-US", digits)),
    legend: [...shades.map(({ label }, at) => ({ colors: [color(at)], label })).reverse(), ...none],
    breaks: [],
  };
}

/**
 * Round figures that put about as many zones in each class. Zones with nothing are left out.
 * @param {number[]} values
 * @param {number} classes
 */
function quantileBreaks(values, classes) {
  const sorted = new Float64Array(values.filter((value) => value > 0)).sort();
  const [least = 0, most = 0] = [sorted[0], sorted.at(-1)];
  const cuts = Array.from({ length: classes - 1 }, (_, at) => {
    const value = sorted[Math.floor(((at + 1) * sorted.length) / classes)] ?? 0;
    return Number(value.toPrecision(2));
  });
  return [...new Set(cuts)].filter((cut) => least < cut && cut <= most);
}

/**
 * A colour that the legend names belongs to one store. Those that get none share the greys.
 * @param {Layer} layer
 * @param {number[]} values
 * @param {Located[]} stores
 * @param {Color[]} palette
 * @returns {Scale}
 */
function storeScale(layer, values, stores, palette) {
  const own = ownColors(stores, palette);
  const greys = greysApart(stores.filter((store) => !own.has(store)));
  const color = (/** @type {number} */ at) =>
    own.get(stores[at]) ?? greys.get(stores[at]) ?? NO_VALUE;
  const text = (/** @type {number} */ at) => stores[at]?.name ?? layer.none;
  const drawn = new Set(values);
  const shown = [...stores.keys()].filter((at) => drawn.has(at));
  const named = shown.filter((at) => own.has(stores[at]));
  const others = shown.length - named.length;
  const rest = `${others.toLocaleString("en-US")} other store${others === 1 ? "" : "s"}`;
  const legend = [
    ...named.map((at) => ({ colors: [color(at)], label: text(at) })),
    ...(others ? [{ colors: GREYS, label: rest }] : []),
    ...(drawn.has(-1) ? [{ colors: [NO_VALUE], label: layer.none }] : []),
  ];
  return { color, text, legend, breaks: [] };
}

/**
 * With too few colours, the added stores take them from the end and the largest stores from the
 * start. So a store that is added takes the smallest one's, and recolours no other.
 * @param {Located[]} stores @param {Color[]} palette
 */
function ownColors(stores, palette) {
  if (stores.length <= palette.length) return new Map(stores.map((one, at) => [one, palette[at]]));
  const added = stores.filter(({ standing }) => standing === null).slice(0, palette.length);
  const own = new Map(added.map((store, at) => [store, palette[palette.length - 1 - at]]));
  for (const store of stores) {
    const { standing } = store;
    if (standing !== null && standing < palette.length - added.length) {
      own.set(store, palette[standing]);
    }
  }
  return own;
}

/**
 * Each store takes the grey whose nearest use is farthest off, so that neighbours differ.
 * @param {Located[]} stores
 */
function greysApart(stores) {
  /** @type {Map<Located, Color>} */
  const given = new Map();
  const users = GREYS.map(() => /** @type {Located[]} */ ([]));
  for (const store of stores) {
    const squeeze = Math.cos((store.lat * Math.PI) / 180);
    const nearest = users.map((others) => {
      let least = Infinity;
      for (const { lon, lat } of others) {
        least = Math.min(least, ((lon - store.lon) * squeeze) ** 2 + (lat - store.lat) ** 2);
      }
      return least;
    });
    const grey = nearest.indexOf(Math.max(...nearest));
    users[grey].push(store);
    given.set(store, GREYS[grey]);
  }
  return given;
}

/** @param {string} hex @returns {Color} */
export function parseColor(hex) {
  const number = Number.parseInt(hex.slice(1), 16);
  return [number >> 16, (number >> 8) & 255, number & 255];
}
