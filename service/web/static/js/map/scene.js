/** What the map shows: zones and stores for planning, or cells for screening. */

/** @import { Scale } from "/static/maps/scales.js" */
/** @import { Ground, Point, Shape } from "../api/types.js" */
/** @import { Child } from "../ui/dom.js" */
import { cellScene } from "../screening/scene.js";
import { isScreening } from "../state/data.js";
import { zoneScene } from "./zone-scene.js";

/**
 * @typedef {Point & {name?: string | null}} Named
 * @typedef {object} Scene
 * @property {Ground} ground
 * @property {{values: number[], scale: Scale} | null} colours null until the values have come
 * @property {{title: string, unit: string} | null} legend
 * @property {[kind: string, label: string, shown: unknown][]} keys of the markers, for the legend
 * @property {string | null} selected the id of the area that has a card
 * @property {(id: string | null) => void} pick hears a click on an area, or on none
 * @property {(index: number) => string[]} describe an area's tooltip
 * @property {[kind: string, shape: Shape][]} outlined
 * @property {Point[]} occupied by markers, which names must keep clear of
 * @property {Named[]} stores named where there is room
 * @property {Named[]} minor named close up
 * @property {() => Child} markers
 * @property {() => Child} card
 */

/** @returns {Scene | null} */
export const scene = () => (isScreening() ? cellScene() : zoneScene());
