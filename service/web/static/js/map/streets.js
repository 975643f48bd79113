/** OpenFreeMap's roads and water, fetched as the map's tiles come to need them. */

/** @import { Tile } from "./tiles.js" */
import { fetchTile, ROAD_WIDTHS } from "/static/maps/basemap.js";
import { signal } from "../preact.js";
import { ringsOf } from "./shapes.js";

/** A vector tile's width in pixels at its own zoom. */
const SIDE = 512;
const MOST_KEPT = 200;
const LIGHT = { water: "rgb(190 208 224 / 90%)", road: "rgb(60 68 84 / 47%)" };
const DARK = { water: "rgb(22 40 62 / 90%)", road: "rgb(226 232 242 / 37%)" };

export class Streets {
  /** How many vector tiles have come. Each calls for a repaint. */
  arrived = signal(0);
  /** Each vector tile's paths, by the width of their roads; water's is 0. @type {Map<string, Map<number, Path2D> | null>} */
  #kept = new Map();
  #source;

  /** @param {{tiles: string[], maxzoom?: number}} source */
  constructor(source) {
    this.#source = source;
  }

  /** @param {Tile} tile @param {boolean} dark */
  paint({ pen, left, top, scale, ratio, box }, dark) {
    const wanted = Math.round(Math.log2(scale / ratio / SIDE));
    const zoom = Math.max(0, Math.min(this.#source.maxzoom ?? 14, wanted));
    const [west, north, east, south] = box().map((edge) => Math.floor(edge * 2 ** zoom));
    const [side, theme] = [scale / 2 ** zoom, dark ? DARK : LIGHT];
    for (let y = Math.max(north, 0); y <= Math.min(south, 2 ** zoom - 1); y++) {
      for (let x = Math.max(west, 0); x <= Math.min(east, 2 ** zoom - 1); x++) {
        const [from, to] = [0, 1].map((step) => [
          Math.round((x + step) * side) - left,
          Math.round((y + step) * side) - top,
        ]);
        pen.save();
        pen.beginPath();
        pen.rect(from[0], from[1], to[0] - from[0], to[1] - from[1]);
        pen.clip();
        pen.transform(side / SIDE, 0, 0, side / SIDE, x * side - left, y * side - top);
        Object.assign(pen, { fillStyle: theme.water, strokeStyle: theme.road });
        for (const [width, path] of this.#pathsOf(zoom, x, y) ?? []) {
          pen.lineWidth = (width * ratio * SIDE) / side;
          if (width) pen.stroke(path);
          else pen.fill(path);
        }
        pen.restore();
      }
    }
  }

  /** Null until they have come. @param {number} z @param {number} x @param {number} y */
  #pathsOf(z, x, y) {
    const url = this.#source.tiles[0]
      .replace("{z}", `${z}`)
      .replace("{x}", `${x}`)
      .replace("{y}", `${y}`);
    const known = this.#kept.get(url);
    this.#kept.delete(url);
    this.#kept.set(url, known ?? null);
    for (const oldest of this.#kept.keys())
      if (this.#kept.size > MOST_KEPT) this.#kept.delete(oldest);
    if (known === undefined) this.#fetch(url);
    return known;
  }

  /** A tile that cannot be had leaves the map as it is offline. @param {string} url */
  async #fetch(url) {
    const paths = new Map([[0, new Path2D()]]);
    for (const { properties, geometry } of await fetchTile(url, {}).catch(() => [])) {
      const width = properties.layerName === "water" ? 0 : ROAD_WIDTHS[properties.class];
      const path = paths.get(width) ?? new Path2D();
      paths.set(width, path);
      for (const ring of ringsOf(geometry)) {
        for (const [at, [x, y]] of ring.entries())
          path[at ? "lineTo" : "moveTo"](x * SIDE, y * SIDE);
      }
    }
    this.#kept.set(url, paths);
    this.arrived.value += 1;
  }
}
