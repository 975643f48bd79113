/** The table that is open, and the row that is being corrected. */

/** @import { Args, Point, Result } from "../api/types.js" */
/** @import { Shared } from "./state.js" */
import { batch, computed } from "../preact.js";
import { sessionSignal } from "../ui/browser.js";

export const PAGE = 50;

/** @typedef {Result<"read_table">} Page */
/** @typedef {Page["records"][number]} Row */
/**
 * @typedef {object} Query
 * @property {string} kind
 * @property {string} [search]
 * @property {string} [sort]
 * @property {boolean} [descending]
 * @property {boolean} [left_out]
 * @property {number} [offset]
 */
/**
 * It holds the row as it was seen, with the table's version then, so it can mean no other row.
 * @typedef {object} Draft
 * @property {Pick<Page, "kind" | "noun" | "version" | "columns" | "editable">} table
 * @property {Row | null} row null for a new one
 * @property {Record<string, string>} cells what has been typed
 */

/** @param {Shared} shared */
export function createRows({ name, reading, saving, done }) {
  /** By market. Both survive a reload. */
  const kept = sessionSignal(
    "candy-rows",
    /** @type {Record<string, {query?: Query | null, draft?: Draft | null}>} */ ({}),
  );
  const query = computed(() => kept.value[name.value]?.query ?? null);
  const draft = computed(() => kept.value[name.value]?.draft ?? null);
  /** @param {{query?: Query | null, draft?: Draft | null}} changes */
  function keep(changes, market = name.value) {
    kept.value = { ...kept.peek(), [market]: { ...kept.peek()[market], ...changes } };
  }
  /** @param {{query?: Query | null, draft?: Draft | null}} changes */
  const turnTo = (changes) =>
    batch(() => {
      keep(changes);
      saving.forgetError();
      done.value = null;
    });
  const read = reading("read_table", () => query.value && { ...query.value, limit: PAGE });

  /** @param {Omit<Args<"edit_table">, "market">} edit */
  async function send(edit) {
    const market = name.value;
    const saved = await saving.run("edit_table", { market, ...edit });
    if (!saved) return false;
    const lines = saved.caveats.map(({ message }) => message);
    batch(() => {
      keep({ draft: null }, market);
      done.value = { market, text: `${saved.summary}.`, lines, change: saved.change };
    });
    return true;
  }

  return {
    query,
    draft,
    read,
    page: computed(() => (read.value && read.value.kind === query.value?.kind ? read.value : null)),
    /** @param {string | null} kind */
    open: (kind) => turnTo({ query: kind ? { kind } : null, draft: null }),
    /** @param {Partial<Query>} changes */
    ask: (changes) => query.value && keep({ query: { ...query.value, offset: 0, ...changes } }),
    /** @param {Page} page @param {Row | null} row @param {Draft["cells"]} [cells] */
    edit: ({ kind, noun, version, columns, editable }, row, cells = {}) =>
      turnTo({ draft: { table: { kind, noun, version, columns, editable }, row, cells } }),
    /** @param {string} former @param {string} market its new name */
    follow(former, market) {
      kept.value = { ...kept.peek(), [former]: {}, [market]: kept.peek()[former] ?? {} };
    },
    close: () => turnTo({ draft: null }),
    /** @param {Draft["cells"]} cells */
    type: (cells) =>
      draft.value && keep({ draft: { ...draft.value, cells: { ...draft.value.cells, ...cells } } }),
    /** @param {Draft} from @param {"change" | "add" | "delete" | "keep"} action */
    save: ({ table: { kind, version }, row, cells }, action) =>
      send({
        kind,
        version,
        action,
        row: row?.number,
        cells: action === "change" || action === "add" ? cells : {},
      }),
    /** @param {Page} page */
    empty: ({ kind, version }) => send({ kind, version, action: "empty" }),
  };
}

/** A cell as it stands in the editor. @param {Draft} draft @param {string} key */
export function cellOf({ table, row, cells }, key) {
  const at = table.columns.findIndex((column) => column.key === key);
  return Object.hasOwn(cells, key) ? cells[key] : String(row?.values[at] ?? "");
}

/** @param {Draft} draft @returns {Point | null} */
export function pointOf(draft) {
  const [lon, lat] = ["lon", "lat"].map((key) => Number(cellOf(draft, key).trim() || "none"));
  return Math.abs(lon) <= 180 && Math.abs(lat) <= 90 ? { lon, lat } : null;
}

/** @param {Point} point */
export const cellsAt = ({ lon, lat }) => ({ lon: lon.toFixed(6), lat: lat.toFixed(6) });

/** @param {Draft} draft */
export const nameOf = (draft) =>
  cellOf(draft, "name") || cellOf(draft, "id") || `row ${draft.row?.number ?? ""}`;
