/** The present view, and the only ways to change it. */

/** @import { History } from "./history.js" */
/** @import { View } from "./view.js" */
import { batch, computed, signal } from "../preact.js";
import { changed, merges, redone, startHistory, undone } from "./history.js";
import { BASELINE, blankView, same } from "./view.js";

/** @typedef {ReturnType<typeof createViewState>} ViewState */

export function createViewState() {
  const history = signal(startHistory(blankView("")));
  /** A step of a drag, which is not yet in the address or among the undos. */
  const previewed = signal(/** @type {View | null} */ (null));
  const view = computed(() => previewed.value ?? history.value.view);
  /** The last view that the user made, for the address bar. */
  const committed = signal(/** @type {{view: View, replace: boolean} | null} */ (null));
  /** A link's hash that the server has yet to read. */
  const unreadLink = signal(/** @type {string | null} */ (null));
  /** Whether the first screen is shown in place of the view. */
  const starting = signal(false);
  /** The format of the store that a click on the map adds. */
  const placing = signal(/** @type {string | null} */ (null));
  /** The index in `view.add` of the store being edited. */
  const editing = signal(/** @type {number | null} */ (null));

  /** @param {History} next @param {boolean} [replace] whether it replaces the last step of Back */
  function moveTo(next, replace = false) {
    batch(() => {
      previewed.value = null;
      if (next === history.value) return;
      if (editing.value !== null && !next.view.add[editing.value]) editing.value = null;
      // Each market has its own formats.
      if (next.view.market !== history.value.view.market) placing.value = null;
      history.value = next;
      committed.value = { view: next.view, replace };
      unreadLink.value = null;
    });
  }

  /** Where a store comes or goes, the editor's index may mean another. @param {History} next */
  function stepTo(next) {
    batch(() => {
      if (next.view.add.length !== history.value.view.add.length) editing.value = null;
      moveTo(next);
    });
  }

  /**
   * Change the view, as one step of Back and, where the work changes, of Undo.
   * @param {Partial<View>} changes
   * @param {string} [control] names a control whose consecutive changes count as one step
   */
  function commit(changes, control) {
    const [before, next] = [history.value, { ...view.value, ...changes }];
    if (same(next, before.view)) moveTo(before);
    else moveTo(changed(before, next, control), merges(before, control));
  }

  return {
    view,
    committed,
    unreadLink,
    starting,
    placing,
    editing,
    previewing: computed(() => previewed.value !== null),
    canUndo: computed(() => history.value.undos.length > 0),
    canRedo: computed(() => history.value.redos.length > 0),
    commit,
    /** Show a step of a drag. `commit` or `cancel` ends it. @param {Partial<View>} changes */
    preview(changes) {
      previewed.value = { ...view.value, ...changes };
    },
    cancel: () => moveTo(history.value),
    undo: () => stepTo(undone(history.value)),
    redo: () => stepTo(redone(history.value)),
    reset() {
      placing.value = null;
      commit(BASELINE);
    },
    /** Show a view from the address. Undo brings back what it replaced. @param {View} next */
    arrive(next) {
      batch(() => {
        history.value = changed(history.value, next);
        starting.value = false;
        previewed.value = unreadLink.value = editing.value = placing.value = null;
      });
    },
  };
}
