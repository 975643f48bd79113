/**
 * A canvas that follows the camera. It is painted in tiles, at the very zoom on show, and keeps
 * them. So a frame of a drag only copies tiles, however much is drawn on them.
 */

/** @import { Projection } from "./camera.js" */
/** @import { Box } from "./mercator.js" */
import { useApp } from "../context.js";
import { html, useLayoutEffect, useMemo, useRef } from "../preact.js";

export const TILE = 256;
/** While the wheel turns, the old tiles are stretched or shrunk by up to this factor. */
const MOST_STRETCH = 2.5;
/** Tiles are kept for this many times the area on show. */
const SCREENS_KEPT = 3;

/**
 * One tile to paint. Its figures are in the canvas's pixels, of which `ratio` make one of the page's.
 * @typedef {object} Tile
 * @property {OffscreenCanvasRenderingContext2D} pen
 * @property {number} left @property {number} top @property {number} scale the world's width
 * @property {number} ratio
 * @property {(margin?: number) => Box} box in the world, with a margin in the page's pixels
 */
/** @typedef {(tile: Tile) => void} Paint */

/** What paints each canvas, for a picture at another size. @type {WeakMap<Element, Paint>} */
export const painters = new WeakMap();

/** A new `paint` function repaints everything. @param {{paint: Paint, class?: string}} props */
export function TiledCanvas({ paint, ...rest }) {
  const { projection, zooming } = useApp().map.camera;
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const tiles = useMemo(() => new Tiles(), []);
  const [view, stretch] = [projection.value, zooming.value];
  useLayoutEffect(() => {
    const element = /** @type {HTMLCanvasElement} */ (canvas.current);
    painters.set(element, paint);
    const frame = requestAnimationFrame(() =>
      tiles.draw(element, paint, view, devicePixelRatio, stretch),
    );
    return () => cancelAnimationFrame(frame);
  }, [paint, view, stretch]);
  return html`<canvas ref=${canvas} aria-hidden="true" ...${rest} />`;
}

export class Tiles {
  /** The longest unseen first. @type {Map<string, {left: number, top: number, image: OffscreenCanvas}>} */
  #kept = new Map();
  #paint = /** @type {Paint | null} */ (null);
  #scale = 0;
  #ratio = 0;

  /**
   * @param {HTMLCanvasElement} canvas @param {Paint} paint @param {Projection} view
   * @param {number} ratio @param {boolean} [stretch] whether tiles of another zoom will do
   */
  draw(canvas, paint, view, ratio, stretch) {
    const [left, top, width, height] = [view.left, view.top, view.width, view.height].map(
      (length) => Math.round(length * ratio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.clearRect(0, 0, width, height);
    const scale = view.scale * ratio;
    const factor = scale / this.#scale;
    if (stretch && factor !== 1 && factor < MOST_STRETCH && factor > 1 / MOST_STRETCH) {
      for (const tile of this.#kept.values()) {
        const [x, y] = [tile.left * factor - left, tile.top * factor - top].map(Math.floor);
        pen.drawImage(tile.image, x, y, Math.ceil(TILE * factor), Math.ceil(TILE * factor));
      }
      return;
    }
    if (paint !== this.#paint || scale !== this.#scale || ratio !== this.#ratio) this.#kept.clear();
    [this.#paint, this.#scale, this.#ratio] = [paint, scale, ratio];
    let shown = 0;
    for (let y = TILE * Math.floor(top / TILE); y < top + height; y += TILE) {
      for (let x = TILE * Math.floor(left / TILE); x < left + width; x += TILE, shown++) {
        pen.drawImage(this.#tileAt(x, y, paint), x - left, y - top);
      }
    }
    for (const key of this.#kept.keys()) {
      if (this.#kept.size > SCREENS_KEPT * shown) this.#kept.delete(key);
    }
  }

  /** @param {number} left @param {number} top @param {Paint} paint */
  #tileAt(left, top, paint) {
    const [key, scale, ratio] = [`${left} ${top}`, this.#scale, this.#ratio];
    let image = this.#kept.get(key)?.image;
    if (!image) {
      image = new OffscreenCanvas(TILE, TILE);
      const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext("2d"));
      /** @type {Tile["box"]} */
      const box = (margin = 0) => [
        (left - margin * ratio) / scale,
        (top - margin * ratio) / scale,
        (left + TILE + margin * ratio) / scale,
        (top + TILE + margin * ratio) / scale,
      ];
      paint({ pen, left, top, scale, ratio, box });
    }
    this.#kept.delete(key);
    this.#kept.set(key, { left, top, image });
    return image;
  }
}
