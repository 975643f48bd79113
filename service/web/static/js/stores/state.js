/** What a planner does to the scenario's stores, and the chosen store's drive times. */

/** @import { Geometry, NewStore, Point } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { Camera } from "../map/camera.js" */
/** @import { View } from "../view/view.js" */
import { boundsOfShape } from "../map/geometry.js";
import { batch, computed, effect } from "../preact.js";
import { scrollSoon } from "../ui/browser.js";
import { addedIds, roundedPoint } from "../view/view.js";

/** @param {Core} core @param {Camera} camera */
export function createStores(core, camera) {
  const { feeds, view, previewing, editing, placing, commit, show, question, market, scenario } =
    core;

  /** The id of the store whose row is open: the one being edited, or else the chosen one. */
  const chosen = computed(() => {
    const { add, store, remove } = view.value;
    if (editing.value !== null) return market.value && addedIds(market.value, add)[editing.value];
    return store !== null && !remove.includes(store) ? store : null;
  });
  const areas = feeds.of(
    "drive_time_areas",
    () => (chosen.value === null ? null : scenario({ store: chosen.value })),
    { inline: true },
  );
  /** The areas that have a shape, the smallest first. A store on the move has left its areas. */
  const outlines = computed(() =>
    (previewing.value ? [] : (areas.fresh?.areas ?? [])).flatMap(({ minutes, outline }, at) =>
      outline
        ? { at, minutes, outline: /** @type {Geometry} */ (/** @type {unknown} */ (outline)) }
        : [],
    ),
  );

  // Look at an existing store's areas once, when they come. A proposed store may be in mid-drag.
  let lookedAt = /** @type {string | null} */ (null);
  effect(() => {
    const { store } = view.value;
    if (store === null) lookedAt = null;
    if (store === lookedAt || areas.fresh?.store !== store) return;
    lookedAt = store;
    const widest = outlines.value.at(-1);
    if (widest) camera.closeIn(boundsOfShape(widest.outline));
  });

  /** @param {number} index */
  function edit(index) {
    editing.value = index;
    show("stores");
    scrollSoon("#proposed .open");
  }
  /**
   * Open an existing store's row and show its drive times, or put them away.
   * @param {string} id
   */
  const choose = (id) =>
    batch(() => {
      commit({ store: editing.value === null && view.value.store === id ? null : id });
      editing.value = null;
      scrollSoon("#side .rows > .open");
    });
  /** @param {number} index @param {Partial<NewStore>} changes @returns {Partial<View>} */
  const edited = (index, changes) => ({
    add: view.value.add.with(index, { ...view.value.add[index], ...changes }),
  });

  return {
    chosen,
    areas,
    outlines,
    edit,
    edited,
    /**
     * No store changes demand, so moving one over a demand layer turns to a layer that shows it.
     * @param {number} index @param {Point} point @returns {Partial<View>}
     */
    movedTo(index, point) {
      const { mode } = view.value;
      const still = mode === "demand" || mode === "specialty";
      return { ...edited(index, roundedPoint(point)), mode: still ? "share" : mode };
    },
    /** @param {string} type @param {Point} point */
    add: (type, point) =>
      batch(() => {
        commit({ add: [...view.value.add, { type, ...roundedPoint(point) }] });
        placing.value = null;
        edit(view.value.add.length - 1);
      }),
    /** @param {number} index */
    remove: (index) =>
      batch(() => {
        editing.value = null;
        commit({ add: view.value.add.toSpliced(index, 1) });
      }),
    choose,
    /** The same from its marker, which may be clicked under any question. @param {string} id */
    open: (id) =>
      batch(() => {
        if (question.value.id !== "stores") show("stores");
        choose(id);
        scrollSoon(`[data-store="${CSS.escape(id)}"]`);
      }),
    /** @param {string} id of an existing store */
    toggleClosed(id) {
      const { remove, exits } = view.value;
      commit({
        exits: exits.filter((one) => one.id !== id),
        remove: remove.includes(id) ? remove.filter((one) => one !== id) : [...remove, id],
      });
    },
  };
}
