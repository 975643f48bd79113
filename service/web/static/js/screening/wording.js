/** Cells in words, for their list and the exported map. */

/** @import { Market } from "../api/types.js" */
/** @import { CellLayer } from "../view/view.js" */
/** @import { Cell } from "./state.js" */
import { count, counted, fixed, joined } from "../ui/format.js";

/** @type {Record<string, string>} */
const OTHER_LAYERS = { agreement: "Agreement", hot_spots: "Hot spots" };

/** A method's or a layer's name. @param {Market} market @param {string} id */
export const nameOf = ({ screening }, id) => screening.method_names[id] ?? OTHER_LAYERS[id];

/** `3`, or `=3` for a tie. @param {Cell} cell */
export const markOf = ({ number, tied }) => `${tied ? "=" : ""}${number}`;

/** The cells that a layer's list can leave out. @param {Market} market @param {CellLayer} layer */
export const servedCells = ({ screening }, layer) =>
  `cells with ${layer === "overlay" ? "independent shops" : screening.target_label}`;

/** @param {Cell} cell */
export const contentsOf = ({ pop, n_shops }) =>
  joined([pop !== null && `${count(pop)} people`, counted(n_shops, "shop")]);

/** @param {string} method @param {number | null} score */
export const scoreOf = (method, score) => fixed(score, method === "overlay" ? 2 : 3);

/** @param {Cell} cell @param {CellLayer} layer */
export function figureOf(cell, layer) {
  if (layer === "population") return "";
  if ("votes" in cell) return counted(cell.votes, "method");
  if ("score" in cell) return scoreOf(layer, cell.score);
  return `${cell.significant ? "" : "not significant, "}z ${fixed(cell.z, 2)}`;
}
