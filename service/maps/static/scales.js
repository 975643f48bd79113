// The layers that colour the zones, with their scales and legends.
// The ramps follow ColorBrewer and the categories Paul Tol's "muted" scheme, lightened. Every ramp
// darkens step by step, so its order survives colour blindness, and printing in grey.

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
 * @property {{color: Color, label: string}[]} legend
 * @property {number[]} breaks Where each class after the first starts.
 */
/** @typedef {{name: string, lon: number, lat: number}} Located */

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
const SHARE_BREAKS = [0.05, 0.15, 0.3, 0.5, 0.7];

const COMPACT = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** `$1.23M`, `$45k`. @param {number} amount */
export const shortDollars = (amount) => COMPACT.format(amount).replace("K", "k");

/** `$1,234,567`. @param {number} amount */
export function dollars(amount) {
  const whole = Math.round(amount);
  return `${whole < 0 ? "-" : ""}$${Math.abs(whole).toLocaleString("en-US")}`;
}

/** `12.5%`. @param {number} share */
export const percent = (share) => `${Number((share * 100).toFixed(1))}%`;

/** @param {Color} color */
export const cssColor = (color) => `rgb(${color.join(" ")})`;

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
 * @param {{stores?: Located[], breaks?: number[]}} [options] `stores` as `primary` counts them.
 * @returns {Scale}
 */
export function scaleOf(layer, values, { stores = [], breaks } = {}) {
  const palette = layer.colors.map(parseColor);
  if (layer.kind === "store") return storeScale(layer, values, stores, palette);
  const isShare = layer.kind === "share";
  const starts = breaks ?? (isShare ? SHARE_BREAKS : quantileBreaks(values, palette.length));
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
    return { color: shade(at), label };
  });
  const none = values.some((value) => !(value > 0)) ? [{ color: NO_VALUE, label: layer.none }] : [];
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
  const none = classes.includes(-1) ? [{ color: NO_VALUE, label: "No value" }] : [];
  return {
    color,
    text: (value) => (Number.isNaN(value) ? "No value" : value.toLocaleString("en-US", digits)),
    legend: [...shades.map(({ label }, at) => ({ color: color(at), label })).reverse(), ...none],
    breaks: [],
  };
}

/**
 * Round figures that put about as many zones in each class. Zones with nothing are left out.
 * @param {number[]} values
 * @param {number} classes
 */
function quantileBreaks(values, classes) {
  const sorted = values.filter((value) => value > 0).sort((one, other) => one - other);
  const [least = 0, most = 0] = [sorted[0], sorted.at(-1)];
  const cuts = Array.from({ length: classes - 1 }, (_, at) => {
    const value = sorted[Math.floor(((at + 1) * sorted.length) / classes)] ?? 0;
    return Number(value.toPrecision(2));
  });
  return [...new Set(cuts)].filter((cut) => least < cut && cut <= most);
}

/**
 * Each store takes the least used of the colours that no earlier store has nearby. So neighbours
 * differ once the colours run out, and adding a store recolours no other.
 * @param {Layer} layer
 * @param {number[]} values
 * @param {Located[]} stores
 * @param {Color[]} palette
 * @returns {Scale}
 */
function storeScale(layer, values, stores, palette) {
  /** @type {(Located & {slot: number})[]} */
  const placed = [];
  for (const store of stores) {
    const squeeze = Math.cos((store.lat * Math.PI) / 180);
    const nearest = palette.map(() => Infinity);
    const uses = palette.map(() => 0);
    for (const { lon, lat, slot } of placed) {
      uses[slot] = (uses[slot] ?? 0) + 1;
      const apart = Math.hypot((lon - store.lon) * squeeze, lat - store.lat);
      nearest[slot] = Math.min(nearest[slot] ?? Infinity, apart);
    }
    const far = Math.max(...nearest) / 2;
    const costs = uses.map((count, slot) => ((nearest[slot] ?? 0) >= far ? count : Infinity));
    placed.push({ ...store, slot: costs.indexOf(Math.min(...costs)) });
  }
  const color = (/** @type {number} */ at) => palette[placed[at]?.slot ?? -1] ?? NO_VALUE;
  const text = (/** @type {number} */ at) => stores[at]?.name ?? layer.none;
  const drawn = new Set(values);
  const listed = [...stores.keys(), -1].filter((at) => drawn.has(at));
  const legend = listed.map((at) => ({ color: color(at), label: text(at) }));
  return { color, text, legend, breaks: [] };
}

/** @param {string} hex @returns {Color} */
function parseColor(hex) {
  const number = Number.parseInt(hex.slice(1), 16);
  return [number >> 16, (number >> 8) & 255, number & 255];
}
