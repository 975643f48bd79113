/** A small map of a file's rows. It needs no market, so it draws its own borders and towns. */

/** @import { Point, Result } from "../api/types.js" */
import { html } from "../preact.js";
import { counted } from "../ui/format.js";

const [WIDTH, HEIGHT] = [440, 330];
const LEAST_DEGREES = 0.25;
const MARGIN = 1.18;
const MOST_NAMES = 12;
const LETTER_WIDTH = 6;

/** West, south, east and north of a map that holds the points. @param {Point[]} points */
export function boundsOf(points) {
  const [[west, east], [south, north]] = /** @type {const} */ (["lon", "lat"]).map((axis) => {
    const degrees = points.map((point) => point[axis]);
    return [Math.min(...degrees), Math.max(...degrees)];
  });
  const [lon, lat] = [(west + east) / 2, (south + north) / 2];
  const shape = WIDTH / HEIGHT / Math.max(Math.cos((lat * Math.PI) / 180), 0.1);
  const tall = Math.max(north - south, (east - west) / shape, LEAST_DEGREES) * MARGIN;
  const [across, up] = [(tall * shape) / 2, tall / 2];
  const corners = [lon - across, lat - up, lon + across, lat + up];
  return corners.map((degrees) => Math.min(Math.max(degrees, -360), 360));
}

/**
 * @param {{points: (Point & {name?: string | null})[], backdrop: Result<"backdrop"> | null}} props
 */
export function PointsMap({ points, backdrop }) {
  const [west, south, east, north] = boundsOf(points);
  const x = (/** @type {number} */ lon) => ((lon - west) / (east - west)) * WIDTH;
  const y = (/** @type {number} */ lat) => ((north - lat) / (north - south)) * HEIGHT;
  const pathOf = (/** @type {number[][][]} */ rings = []) =>
    rings
      .map((ring) => `M${ring.map(([lon, lat]) => `${x(lon).toFixed(1)} ${y(lat).toFixed(1)}`)}Z`)
      .join("");

  /** @type {{name: string, x: number, y: number, half: number}[]} */
  const names = [];
  for (const { name, lon, lat } of backdrop?.towns ?? []) {
    const own = { name, x: x(lon), y: y(lat) - 7, half: (name.length * LETTER_WIDTH) / 2 + 6 };
    const fits = own.x > own.half && own.x < WIDTH - own.half && own.y > 12;
    const isClear = names.every(
      (other) =>
        Math.abs(other.x - own.x) > other.half + own.half || Math.abs(other.y - own.y) > 24,
    );
    if (fits && isClear && names.length < MOST_NAMES) names.push(own);
  }
  const near = names.length ? `, around ${names[0].name}` : "";
  const radius = points.length > 300 ? 2.2 : 3.6;
  return html`<svg class="points-map" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img"
    aria-label="A map of ${counted(points.length, "row")}${near}">
    <path class="land" d=${pathOf(backdrop?.states)} />
    <path class="counties" d=${pathOf(backdrop?.counties)} />
    <path class="states" d=${pathOf(backdrop?.states)} />
    ${points.map(
      ({ lon, lat, name }) =>
        html`<circle cx=${x(lon)} cy=${y(lat)} r=${radius}>${name && html`<title>${name}</title>`}</circle>`,
    )}
    ${names.map((one) => html`<text x=${one.x} y=${one.y}>${one.name}</text>`)}
  </svg>`;
}
