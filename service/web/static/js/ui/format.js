/** Numbers and names as people read and type them. */

/** @import { Market, NewStore, PlanPick, ZoneName } from "../api/types.js" */
import { addedIds } from "../state/view.js";

const MINUS = "−";
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** To the dollar: `$1,234,567`. @param {number} amount */
export function dollars(amount) {
  return `${Math.round(amount) < 0 ? MINUS : ""}$${whole.format(Math.abs(amount))}`;
}

/** Rounded: `$216.2M`, `$4.26M`, `$685k`, `$4.5k`. @param {number} amount */
export function money(amount) {
  const size = Math.abs(amount);
  if (size < 999.5) return dollars(amount);
  const [scale, unit] = size >= 999.95e6 ? [1e9, "B"] : size >= 999_500 ? [1e6, "M"] : [1e3, "k"];
  const digits = (unit === "k" ? 1 : 2) - (size / scale >= 99.95 ? 1 : 0);
  return `${amount < 0 ? MINUS : ""}$${(size / scale).toFixed(digits)}${unit}`;
}

/** Without trailing zeros, for axes and round amounts: `$1.5M`. @param {number} amount */
export const roundMoney = (amount) => money(amount).replace(/\.0+(?=\D)|(?<=\.\d)0(?=\D)/, "");

/** @param {number} amount */
export const signedMoney = (amount) => (Math.round(amount) > 0 ? "+" : "") + money(amount);

/** A change in sales, where our average store sells 100. @param {number | null} index */
export function signedIndex(index) {
  const points = Math.round(index ?? 0);
  return `${points > 0 ? "+" : points < 0 ? MINUS : ""}${count(Math.abs(points))}`;
}

/** @param {number | null} years null for never */
export const paysBack = (years) =>
  years === null ? "never pays back" : `pays back in ${years.toFixed(1)} years`;

/** @param {number} share @param {number} [digits] */
export function percent(share, digits = 1) {
  return `${(share * 100).toFixed(digits).replace("-", MINUS)}%`;
}

/** `10M`, `$1.5m`, `750k` or `1,200,000` in dollars, or null. @param {string} text */
export function parseMoney(text) {
  const match = /^\$?\s*(\d{1,3}(?:,\d{3})+(?:\.\d*)?|\d*\.?\d+)\s*([kmb]?)$/i.exec(text.trim());
  if (!match) return null;
  const scale = { k: 1e3, m: 1e6, b: 1e9 }[match[2].toLowerCase()] ?? 1;
  return Math.round(Number(match[1].replaceAll(",", "")) * scale);
}

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** An id as a label: `drive_through` is `Drive through`. @param {string} id */
export const titled = (id) => id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");

/** @param {Market} market @param {string} id */
export function segmentName({ segments }, id) {
  return segments.find((segment) => segment.id === id)?.label ?? id;
}

/** @param {Market} market @param {string} category */
export function categoryName(market, category) {
  const segment = /^specialty:(.*)/.exec(category)?.[1];
  return segment ? segmentName(market, segment) : titled(category);
}

/** @param {Market} market @param {string | null} id null in a market with no centers */
export function centerName({ centers }, id) {
  return centers.find((center) => center.id === id)?.name || id || "All stores";
}

/** Proposed stores are lettered, since a plan's picks are numbered. @param {number} index */
export function letter(index) {
  let text = "";
  for (let rest = index; rest >= 0; rest = Math.floor(rest / 26) - 1) {
    text = String.fromCharCode(65 + (rest % 26)) + text;
  }
  return text;
}

/** @param {NewStore} store @param {number} index */
export const proposedName = (store, index) => store.name || `New store ${letter(index)}`;

/** The name of a store in a result. @param {Market} market @param {NewStore[]} add @param {string} id */
export function storeName(market, add, id) {
  const index = addedIds(market, add).indexOf(id);
  if (index >= 0) return proposedName(add[index], index);
  return market.stores.find((store) => store.id === id)?.name || id;
}

/** @param {PlanPick} pick */
export const pickName = (pick) => pick.name || zoneName(pick);

/** Land in no town goes by its county's name, which fits a list. @param {ZoneName} zone */
export function zoneName({ place, geoid }) {
  return place?.replace(/^Unincorporated /, "") ?? `Zone ${geoid}`;
}

/** A store's format, size and segments in a line. @param {Market} market @param {NewStore} store */
export function storeKind(market, { type, size, segments = [] }) {
  const format = formatOf(market, type);
  const carried = segments.map((id) => segmentName(market, id)).join(", ");
  const sized = size && size !== format.size && `size ${Number(size.toPrecision(3))}`;
  return [titled(format.name), sized, carried].filter(Boolean).join(" · ");
}

/** @param {Market} market @param {string | null} [type] by default the first */
export function formatOf({ formats }, type) {
  return formats.find(({ name }) => name === type) ?? formats[0];
}
