/** What the screening view shows, and what it asks of the server. */

/** @import { Args, Exact, Market, Name, Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { CellLayer, View } from "../view/view.js" */
import { cellScale } from "/static/maps/scales.js";
import { call, getBytes } from "../api/client.js";
import { inTheme, rampOf } from "../map/colours.js";
import { unpack } from "../map/shapes.js";
import { computed } from "../preact.js";

export const LISTED = 20;
const NUMBERED = 10;
const NEITHER_IN_DARK = "#2c3340";

/** In the order offered. @type {CellLayer[]} */
const LAYERS = ["overlay", "open", "learned", "embeddings", "agreement", "hot_spots", "population"];

/** @typedef {Result<ReturnType<typeof rankingRequestOf>["name"]>} Ranking */
/** @typedef {Ranking["hexes"][number]} Cell */

/** @param {Core} core */
export function createScreening({ feeds, view, commit, market, isScreening, dark }) {
  const offered = computed(() => (market.value ? offeredLayers(market.value) : []));
  const layer = computed(() => offered.value.find((id) => id === view.value.screen) ?? "overlay");
  /** Whether the layer goes by cells that the user clicks. */
  const followsClicks = computed(() => layer.value === "open" || layer.value === "embeddings");
  /** The cells that the layer goes by. With none, it goes by the market's shops. */
  const chosenCells = computed(() => (followsClicks.value ? view.value.like : []));
  /** Whether the layer's list can leave out the cells that have a shop. */
  const canLeaveOut = computed(() => layer.value !== "hot_spots");
  /** Look-alikes in a market with no shops have nothing to go by until a cell is clicked. */
  const needsCells = computed(
    () => followsClicks.value && !view.value.like.length && !market.value?.screening.shops,
  );
  const mapArgs = computed(() => {
    const { market, weights, like, hot } = view.value;
    return {
      market,
      layer: needsCells.value ? "population" : layer.value,
      weights,
      query: like,
      field: hot,
    };
  });
  const rankingRequest = computed(() =>
    rankingRequestOf(layer.value, view.value, chosenCells.value),
  );

  /**
   * The market's name and `more`, while this view is on show.
   * @template {object} M @param {M} more
   */
  const ifShown = (more) =>
    market.value && isScreening.value ? { market: view.value.market, ...more } : null;
  const ifShops = () =>
    market.value?.screening.shops ? ifShown({ weights: view.value.weights }) : null;

  /** The market with cells for its areas. With no demand model, its zones are the cells already. */
  const cells = feeds.custom(
    () => ifShown({}),
    async (args, signal) => {
      const shown = /** @type {Market} */ (market.value);
      if (!shown.can_plan) return shown;
      const { bytes, build } = await getBytes("hex_outlines", args, signal);
      const features = unpack(bytes);
      return { ...shown, build, features, zones: features.length };
    },
  );
  const values = feeds.of("hex_layer", () => ifShown(mapArgs.value), { live: true });
  const ranking = feeds.custom(
    () =>
      needsCells.value ? null : ifShown({ layer: layer.value, request: rankingRequest.value }),
    ({ request }, signal) => /** @type {Promise<Ranking>} */ (request.send(signal)),
    { live: true },
  );
  /** The ranking to hand for the layer. While the weights move, it is the last one. */
  const shownRanking = computed(() =>
    ranking.args?.layer === layer.value && !needsCells.value ? ranking.value : null,
  );

  return {
    offered,
    layer,
    followsClicks,
    chosenCells,
    canLeaveOut,
    needsCells,
    mapArgs,
    rankingRequest,
    cells,
    values,
    ranking,
    shownRanking,
    /** The cells that are numbered on the map. There are none if all the cells tie. */
    best: computed(() =>
      values.value?.best.length === 0 ? [] : (shownRanking.value?.hexes.slice(0, NUMBERED) ?? []),
    ),
    colours: computed(() => values.value && coloursOf(values.value, dark.value)),
    validation: feeds.of("validate", ifShops, { long: true, inline: true }),
    agreement: feeds.of("method_agreement", ifShops, { long: true, inline: true }),
    profile: feeds.of("hex_profile", () => {
      const { cell, weights, unserved } = view.value;
      const exclude_existing = unserved && canLeaveOut.value;
      return cell
        ? ifShown({ h3: cell, weights, query: chosenCells.value, exclude_existing })
        : null;
    }),
    /** @param {string} cell */
    toggleLike(cell) {
      const { like } = view.value;
      commit({ like: like.includes(cell) ? like.filter((one) => one !== cell) : [...like, cell] });
    },
  };
}

/** @param {Market} market */
function offeredLayers({ screening: { shops, engines } }) {
  const needsShops = ["learned", "agreement"];
  return LAYERS.filter((id) =>
    id === "embeddings" ? engines.includes(id) : shops > 0 || !needsShops.includes(id),
  );
}

/** @template {Name} N @template {Args<N>} A @param {N} name @param {Exact<N, A>} args */
const request = (name, args) => ({
  name,
  args,
  send: (/** @type {AbortSignal} */ signal) => call(name, args, signal),
});

/**
 * The operation that lists a layer's best cells.
 * @param {CellLayer} layer @param {View} view @param {string[]} query
 */
function rankingRequestOf(layer, { market, weights, hot, unserved }, query) {
  const all = { market, top_n: LISTED };
  const kept = { ...all, exclude_existing: unserved };
  if (layer === "overlay") {
    return request("overlay_suitability", {
      ...all,
      weights,
      exclude_existing_independents: unserved,
    });
  }
  if (layer === "hot_spots")
    return request("hot_spots", { ...all, ...(hot ? { field: hot } : { weights }) });
  if (layer === "agreement") return request("method_agreement", { ...kept, weights });
  if (layer === "population") return request("method_agreement", { ...kept, methods: [layer] });
  return request("find_similar", { ...kept, engine: layer, query });
}

/** @param {Result<"hex_layer">} layer @param {boolean} dark */
function coloursOf(layer, dark) {
  const own = layer.shades.map(({ color }) => color);
  // Hot stays red and cold blue, in either theme.
  const spots = dark ? [own[0], NEITHER_IN_DARK, own[2]] : own;
  const colors = layer.id === "hot_spots" ? spots : rampOf({ colors: own }, dark);
  return { values: layer.classes, scale: inTheme(cellScale(layer, colors), dark) };
}
