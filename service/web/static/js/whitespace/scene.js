/** The map of whitespace: each county or town shaded by its room, with the sites that count. */

/** @import { Color, Scale } from "/static/maps/scales.js" */
/** @import { Result } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Scene } from "../map/panel.js" */
import { NO_VALUE, parseColor } from "/static/maps/scales.js";
import { useApp } from "../context.js";
import { inTheme, rampOf } from "../map/colours.js";
import { Pins } from "../map/pins.js";
import { withTerritories } from "../plan/scene.js";
import { html } from "../preact.js";
import { ProposedMarkers, StoreMarkers } from "../stores/markers.js";
import { CompetitorMarkers } from "../stores/rivals.js";
import { scrollSoon } from "../ui/browser.js";
import { classes, count, counted, joined, titled } from "../ui/format.js";

/** @typedef {Result<"whitespace">} Room */
/** @typedef {Room["sites"][number]} Site */
/** @typedef {NonNullable<Result<"zone_areas">["county"]>} Grouping */

/** Each class with the count at which it starts. */
const CLASSES = /** @type {const} */ ([
  [1, "1"],
  [2, "2"],
  [3, "3 or 4"],
  [5, "5 to 9"],
  [10, "10 or more"],
]);
const COLOURS = ["#c7e9b4", "#86c98a", "#4dae6d", "#238b55", "#00613a"];

/** The same object for the same count spares the map a redraw. */
const drawn = new WeakMap();

/** @param {Room} room @param {Grouping} grouping @param {boolean} dark */
function coloursOf(room, { names, of_zone }, dark) {
  if (drawn.get(room)?.dark === dark) return drawn.get(room).colours;
  const more = new Map(room.areas.map((area) => [area.name, area.more]));
  // The last of the names is for all that lies outside the area.
  const counts = names.map((name, at) => (at < names.length - 1 && more.get(name)) || 0);
  const palette = rampOf({ colors: COLOURS }, dark).map(parseColor);
  const reached = CLASSES.filter(([start]) => counts.some((one) => one >= start));
  /** @type {Scale} */
  const scale = {
    color: (value) => palette[CLASSES.findLastIndex(([start]) => value >= start)] ?? NO_VALUE,
    text: count,
    breaks: CLASSES.map(([start]) => start),
    legend: [
      ...reached.map(([, label], at) => ({ colors: [palette[at]], label })).reverse(),
      { colors: [NO_VALUE], label: "No room" },
    ],
  };
  const colours = { values: of_zone.map((at) => counts[at]), scale: inTheme(scale, dark) };
  drawn.set(room, { dark, colours });
  return colours;
}

/** @param {Scene} scene @param {App} app @returns {Scene} */
export function whitespaceScene(scene, app) {
  const { shown, groupings, openName } = app.whitespace;
  const room = shown.value;
  const grouping = room && groupings.value?.[room.by];
  const usual = withTerritories(scene, app);
  if (!room || !grouping) return usual;
  const nameAt = (/** @type {number} */ index) => grouping.names[grouping.of_zone[index]];
  return {
    ...usual,
    colours: coloursOf(room, grouping, app.dark.value),
    legend: { title: "Room for more stores", unit: `In each ${room.by}` },
    keys: [
      ...usual.keys.filter(([kind]) => kind !== "pick"),
      ["room", "Site that counts", room.more],
    ],
    describe(index) {
      const area = room.areas.find(({ name }) => name === nameAt(index));
      return [
        nameAt(index),
        area ? `${count(area.stores)} now, room for ${counted(area.more, "more store")}` : "",
      ];
    },
    onPick(geoid) {
      const index = scene.market.features.findIndex(({ properties }) => properties.geoid === geoid);
      openName.value = index < 0 ? null : nameAt(index);
      scrollSoon("#whitespace .open");
      scene.onPick(null);
    },
    occupied: [...scene.market.centers, ...app.view.value.add],
    markers: html`<${StoreMarkers} /><${CompetitorMarkers} /><${Sites} room=${room} />
      <${ProposedMarkers} />`,
  };
}

/** @param {{room: Room}} props */
function Sites({ room }) {
  const { openName } = useApp().whitespace;
  /** @param {Site} site */
  function open(site) {
    openName.value = site.area;
    scrollSoon("#whitespace .open");
  }
  const chosen = openName.value;
  return html`<${Pins} points=${room.sites} onPick=${open}
    kindOf=${(/** @type {Site} */ site) => classes("room", site.area === chosen && "chosen")}
    titleOf=${(/** @type {Site} */ site) => joined([site.place, site.area, titled(site.type)], ", ")} />`;
}
