/** What the screening view asks of the server. */

/** @import { Feed } from "../api/feed.js" */
/** @import { Ground, Market } from "../api/types.js" */
/** @import * as Api from "./types.js" */
import { call, get } from "../api/client.js";
import { feed, isScreening, market } from "../state/data.js";
import { commit, state } from "../state/store.js";

const LISTED = 20;

/** The layers, in the order offered. @type {Record<string, string>} */
export const NAMES = {
  overlay: "Overlay",
  open: "Look-alikes",
  learned: "Learned",
  embeddings: "Embeddings",
  agreement: "Agreement",
  hot_spots: "Hot spots",
  population: "Population",
};

/** @param {Market} here */
export function offeredLayers({ screening: { shops, engines } }) {
  const needsShops = ["learned", "agreement"];
  return Object.keys(NAMES).filter((id) =>
    id === "embeddings" ? engines.includes(id) : shops > 0 || !needsShops.includes(id),
  );
}

export function screenLayer() {
  const { screen } = state.view;
  return screen && market.value && offeredLayers(market.value).includes(screen)
    ? screen
    : "overlay";
}

/** Whether the layer on show goes by cells that the user clicks. */
export const followsClicks = () => ["open", "embeddings"].includes(screenLayer());

/** The cells that the layer on show goes by. With none, it goes by the market's shops. */
export const chosenCells = () => (followsClicks() ? state.view.like : []);

/** Whether the layer's list can leave out the cells that have a shop. */
export const canLeaveOut = () => screenLayer() !== "hot_spots";

/** Look-alikes in a market with no shops have nothing to go by until a cell is clicked. */
export const needsCells = () =>
  followsClicks() && !state.view.like.length && !market.value?.screening.shops;

/** Whether the overlay's weights bear on the layer on show. */
export function isWeighted() {
  const layer = screenLayer();
  return layer === "hot_spots" ? !state.view.hot : ["overlay", "agreement"].includes(layer);
}

/** @param {string} cell */
export function toggleLike(cell) {
  const { like } = state.view;
  commit({ like: like.includes(cell) ? like.filter((one) => one !== cell) : [...like, cell] });
}

/** @param {object} [more] */
const asking = (more) =>
  market.value && isScreening() ? { market: state.view.market, ...more } : null;

/** The arguments of a map of this view. */
export function mapArguments() {
  const { weights, like, hot } = state.view;
  const layer = needsCells() ? "population" : screenLayer();
  return { market: state.view.market, layer, weights, query: like, field: hot };
}

/** The operation that lists the best cells of the layer on show. @returns {[string, object]} */
export function rankingCall() {
  const { weights, hot, unserved } = state.view;
  const layer = screenLayer();
  const own = { market: state.view.market, top_n: LISTED };
  const fresh = { ...own, exclude_existing: unserved };
  if (layer === "overlay") {
    return ["overlay_suitability", { ...own, weights, exclude_existing_independents: unserved }];
  }
  if (layer === "hot_spots")
    return ["hot_spots", { ...own, ...(hot ? { field: hot } : { weights }) }];
  if (layer === "agreement") return ["method_agreement", { ...fresh, weights }];
  if (layer === "population") return ["method_agreement", { ...fresh, methods: [layer] }];
  return ["find_similar", { ...fresh, engine: layer, query: chosenCells() }];
}

/** In a market with no demand model, the zones that have come are its cells. @type {Feed<Ground>} */
export const cells = feed(async (args, signal) => {
  const here = /** @type {Market} */ (market.value);
  if (!here.can_plan) return here;
  const { features, build } = await get("hexes", args, signal);
  return { ...here, build, features, zones: features.length };
}, asking);

/** @type {Feed<Api.HexLayer>} */
export const hexLayer = feed("hex_layer", () => asking(mapArguments()), { live: true });

/** @type {Feed<Api.Ranking>} */
export const ranking = feed(
  ({ asked: [operation, args] }, signal) => call(operation, args, signal),
  () => (needsCells() ? null : asking({ layer: screenLayer(), asked: rankingCall() })),
  { live: true },
);

/** The ranking to hand for the layer on show; while the weights move, the last one. */
export const currentRanking = () =>
  ranking.args?.layer === screenLayer() && !needsCells() ? ranking.value : null;

const withShops = () =>
  market.value?.screening.shops ? asking({ weights: state.view.weights }) : null;

/** @type {Feed<Api.Validation>} */
export const validation = feed("validate", withShops);

/** @type {Feed<Api.Agreement>} */
export const agreement = feed("method_agreement", withShops);

/** @type {Feed<Api.Profile>} */
export const profile = feed("hex_profile", () => {
  const { cell, weights, unserved } = state.view;
  const basis = { weights, query: chosenCells(), exclude_existing: unserved && canLeaveOut() };
  return cell ? asking({ h3: cell, ...basis }) : null;
});
