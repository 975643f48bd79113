/** A job is one table that waits to be imported: a file, or one sheet of it, and the user's answers. */

/** @import { Args, Result } from "../api/types.js" */
import { count } from "../ui/format.js";

/**
 * @typedef {Result<"identify_file">["tables"][number]} FileTable
 * @typedef {Result<"import_table">["reading"]} Reading
 * @typedef {Pick<Args<"import_table">, "columns" | "sheet" | "decimal" | "where" | "units" |
 *   "hidden" | "dates" | "crs" | "rough" | "duplicates">} Choices
 * @typedef {object} Job
 * @property {number} id
 * @property {File} file
 * @property {Promise<string | null>} content in Base64; null if the browser could not open it
 * @property {string | null} refusal why it is not sent at all
 * @property {FileTable["kinds"] | null} guesses null until the server has looked at it
 * @property {string | null} doubt why the server could not tell what it is
 * @property {string | null} kind
 * @property {Choices} choices
 * @property {boolean} append
 * @property {boolean} isAsked whether the user asked to load this kind, and did not just drop a file
 * @property {boolean | null} asNew whether stores make a new market; null until the user says
 * @property {string | null} name the new market's, once it has been typed
 * @property {string} trade
 */

/**
 * The content is read at once, since a browser cannot read a file that Excel has saved again.
 * @param {File} file @param {number} id @param {number} mostBytes @returns {Job}
 */
export function jobOf(file, id, mostBytes) {
  const refusal =
    file.size > mostBytes
      ? `It is ${count(Math.ceil(file.size / 1e6))} MB, and the limit is ${count(mostBytes / 1e6)} MB. Zip it, or split it into parts.`
      : null;
  return {
    id,
    file,
    content: refusal ? Promise.resolve(null) : base64Of(file),
    refusal,
    guesses: refusal ? [] : null,
    doubt: null,
    kind: null,
    choices: {},
    append: false,
    isAsked: false,
    asNew: null,
    name: null,
    trade: "blank",
  };
}

/**
 * What a job becomes once its tables are known: one for each kind that its sheets look like. If
 * several sheets are of one kind, the server asks which; but each sheet of sales is added in turn.
 * @param {Job} job @param {FileTable[]} tables @param {() => number} nextId @returns {Job[]}
 */
export function split(job, tables, nextId) {
  const kindOf = (/** @type {FileTable} */ table) => table.kinds[0].kind;
  /** @param {FileTable[]} some @returns {Job} */
  const jobFor = ([first, ...others]) => ({
    ...job,
    id: nextId(),
    guesses: first.kinds,
    kind: job.kind ?? kindOf(first),
    choices: { ...(first.sheet && !others.length && { sheet: first.sheet }), ...job.choices },
  });
  const ofKind = (/** @type {string} */ kind) => tables.filter((one) => kindOf(one) === kind);
  if (!tables.length) return [{ ...job, guesses: [] }];
  if (job.kind) return [jobFor(ofKind(job.kind).length ? ofKind(job.kind) : tables)];
  return [...new Set(tables.map(kindOf))].flatMap((kind) =>
    kind === "history"
      ? ofKind(kind).map((table, at) => ({ ...jobFor([table]), append: at > 0 }))
      : [jobFor(ofKind(kind))],
  );
}

/** @param {File} file @returns {Promise<string | null>} */
export function base64Of(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:[^,]*,?/, ""));
    reader.onerror = () => resolve(null);
    reader.readAsDataURL(file);
  });
}
