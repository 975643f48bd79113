/** Writes a view as a link's hash. The server's `load_view` is the only reader. */

/** @import { NewStore } from "../api/types.js" */
/** @import { View } from "./view.js" */
import { rulesOf } from "./rules.js";
import { ASSUMPTIONS, LISTS, termsOf, tidyStore } from "./view.js";

/** @param {View} view */
export function hashOf(view) {
  const { add, remove, scales, assumptions } = view;
  const rules = rulesOf(view);
  const keys = {
    v: "1",
    market: view.market,
    mode: view.mode,
    seg: view.segment,
    p: assumptions && ASSUMPTIONS.map((name) => assumptions[name]).join(","),
    ...(add.every(fitsShorthand)
      ? { scn: add.map(shortStore).join("|") }
      : { stores: JSON.stringify(add.map(tidyStore)) }),
    ...(remove.every(isWord) ? { closed: remove.join(",") } : { shut: JSON.stringify(remove) }),
    ...(scales.every(({ dc, category }) => isWord(dc) && category.split(":").every(isWord))
      ? { cap: scales.map(shortScale).join("|") }
      : { scales: JSON.stringify(scales) }),
    ...Object.fromEntries(
      LISTS.map((name) => [name, view[name].length ? JSON.stringify(view[name]) : null]),
    ),
    terms: view.terms && JSON.stringify(view.terms),
    budget: view.budget === null ? null : String(view.budget),
    objective: view.objective === "calendar_revenue" ? null : view.objective,
    rules: rules && JSON.stringify(rules),
    room: view.room && JSON.stringify(view.room),
    store: view.store,
    sel: view.selected,
    comp: view.competitors ? null : "0",
    screen: view.screen,
    w: Object.entries(view.weights ?? {})
      .map((pair) => pair.join(":"))
      .join(","),
    like: view.like.join(","),
    cell: view.cell,
    hot: view.hot,
    free: view.unserved ? "1" : null,
  };
  const pairs = Object.entries(keys).flatMap(([key, text]) =>
    text ? [`${key}=${encode(text)}`] : [],
  );
  return `#${pairs.join("&")}`;
}

/** @param {View} view */
export const linkOf = (view) => location.origin + location.pathname + hashOf(view);

/** Form-encoded, but with the separators left readable. @param {string} text */
function encode(text) {
  const encoded = String(new URLSearchParams({ "": text })).slice(1);
  return encoded.replace(/%(40|2C|3A)/g, decodeURIComponent);
}

/** Whether the text holds none of a link's separators. @param {string} text */
const isWord = (text) => !/[\s@|,:=+]/.test(text);

/** @param {NewStore} store */
function fitsShorthand({ type, segments = [], name, dc, ...site }) {
  const plain = !dc && !Object.keys(termsOf(site)).length;
  return plain && !name?.includes("|") && [type ?? "", ...segments].every(isWord);
}

/** @param {NewStore} store */
function shortStore({ type, lat, lon, size, segments = [], name }) {
  const parts = [type, `${lat},${lon}`, size, segments.join("+"), name];
  while (!parts.at(-1)) parts.pop();
  return parts.join("@");
}

/** @param {View["scales"][number]} scale */
const shortScale = ({ dc, category, factor }) => `${dc}:${category}=${factor}`;
