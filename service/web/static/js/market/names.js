/** What people call a market's stores, centers, zones and categories, in place of their ids. */

/** @import { Market, NewStore } from "../api/types.js" */
import { joined, titled } from "../ui/format.js";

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

/**
 * Land in no town goes by its county's name, which fits a list.
 * @param {{place: string | null, geoid: string}} zone
 */
export function zoneName({ place, geoid }) {
  return place?.replace(/^Unincorporated /, "") ?? `Zone ${geoid}`;
}

/** A store's format, size and segments in a line. @param {Market} market @param {NewStore} store */
export function storeKind(market, { type, size, segments = [] }) {
  const format = formatOf(market, type);
  const carried = segments.map((id) => segmentName(market, id)).join(", ");
  const sized = size && size !== format.size && `size ${Number(size.toPrecision(3))}`;
  return joined([titled(format.name), sized, carried]);
}

/** @param {Market} market @param {string | null} [type] by default the first */
export function formatOf({ formats }, type) {
  return formats.find(({ name }) => name === type) ?? formats[0];
}
