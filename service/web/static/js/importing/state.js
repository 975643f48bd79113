/** The files that wait to be imported, how the first of them is understood, and saving it. */

/** @import { Progress, Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { createSites } from "../sites/state.js" */
/** @import { Choices, Job, Reading } from "./jobs.js" */
import { ApiError, call, follow } from "../api/client.js";
import { batch, computed, effect, signal } from "../preact.js";
import { titled } from "../ui/format.js";
import { jobOf, split } from "./jobs.js";
import { boundsOf } from "./points-map.js";

/** A larger file whose kind is known is not sent an extra time only to check that. */
const WORTH_IDENTIFYING = 5_000_000;
const UNOPENED = "The browser could not open it. Is it a folder?";
const OWN = { anyBuild: true, inline: true };

/**
 * @typedef {object} Tried a dry run
 * @property {Reading} reading
 * @property {string | null} replaces
 * @property {string | null} title the name that the stores share
 * @property {number} counties of a new market
 */

/** @param {Core} core @param {ReturnType<typeof createSites>} sites */
export function createImporting(core, sites) {
  const { feeds, view, markets, market, starting, offers, consent, toast, shows } = core;
  let lastId = 0;
  const nextId = () => ++lastId;
  const queue = signal(/** @type {Job[]} */ ([]));
  /** The first job, once every file has been looked at and their order is known. */
  const job = computed(() => (queue.value.every((one) => one.guesses) && queue.value[0]) || null);
  /** The name of the market that was last made here. */
  const created = signal(/** @type {{market: string} | null} */ (null));
  const saving = core.writing();

  /** The market that a table would go into. The first screen has none. */
  const target = computed(() => (starting.value ? "" : view.value.market));
  const isExample = computed(() => markets.value?.examples.includes(target.value) ?? false);
  /** Our stores never go into an example, and replace a market's only if they seem to be its own. */
  const makesMarket = computed(() => {
    const { kind, asNew, guesses } = job.value ?? {};
    if (kind !== "stores") return false;
    if (!target.value || isExample.value) return true;
    return asNew ?? !(guesses?.some((one) => one.known) || market.value?.stores.length === 0);
  });

  const identifying = feeds.custom(
    () => {
      const first = queue.value.find(({ guesses }) => !guesses);
      return first ? { id: first.id, market: target.value || null } : null;
    },
    async ({ id, market }, signal) => {
      const found = byId(id);
      const request = { market, name: found.file.name, base64: await contentOf(found) };
      return call("identify_file", request, signal);
    },
    OWN,
  );
  effect(() => {
    const { fresh, error } = identifying;
    const first = queue.peek().find(({ guesses }) => !guesses);
    if (first && fresh && identifying.args?.id === first.id) settle(first, fresh.tables);
    else if (first && error?.kind === "input") settle({ ...first, doubt: error.message }, []);
  });

  /** @param {Job} looked @param {Result<"identify_file">["tables"]} tables */
  function settle(looked, tables) {
    const order = Object.keys(markets.value?.kinds ?? {});
    const rank = (/** @type {Job} */ { kind }) => (kind ? order.indexOf(kind) : order.length);
    const jobs = queue
      .peek()
      .flatMap((one) => (one.id === looked.id ? split(looked, tables, nextId) : one));
    batch(() => {
      identifying.clear();
      // The stores come first, since the other tables refer to them.
      queue.value = jobs.sort((one, other) => rank(one) - rank(other));
      const isAwaited = !starting.peek() && shows("sites") && !looked.kind;
      if (isAwaited && jobs.length === 1 && jobs[0].kind === "candidates") rankSites();
    });
  }

  const tried = feeds.custom(
    () => {
      const now = job.value;
      if (!now?.kind || now.refusal || !offers("import_table")) return null;
      if (!makesMarket.value && !target.value) return null;
      const into = makesMarket.value ? null : target.value;
      const { id, kind, choices, append } = now;
      return { id, kind, choices, append, into, geocode: consent.allows("geocode") };
    },
    /** @returns {Promise<Tried>} */
    async ({ id, into }, signal, tell) => {
      const result = await send(byId(id), into, { dry_run: true }, signal, tell);
      const reading = /** @type {Reading} */ (result.reading);
      return "imported" in result
        ? { reading, replaces: result.replaces ?? null, title: null, counties: 0 }
        : { reading, replaces: null, title: result.title, counties: result.counties.length };
    },
    OWN,
  );
  /** The last dry run of this table, which may be for earlier answers. */
  const shown = computed(() =>
    tried.args?.id === job.value?.id && tried.args?.kind === job.value?.kind ? tried.value : null,
  );
  const backdrop = feeds.of(
    "backdrop",
    () => {
      const points = shown.value?.reading.points;
      return points?.length ? { bounds: boundsOf(points) } : null;
    },
    OWN,
  );

  /** The new market's name: as typed, or else the stores' or the file's, if that is free. */
  const name = computed(() => {
    if (!job.value) return "";
    const ofFile = job.value.file.name.replace(/\.\w+$/, "").replace(/[-_]+/g, " ");
    const wanted = shown.value?.title ?? titled(ofFile.trim());
    let free = wanted;
    for (let number = 2; core.marketCalled(free); number += 1) free = `${wanted} ${number}`;
    return job.value.name ?? free;
  });

  /** @param {number} id */
  const byId = (id) => /** @type {Job} */ (queue.peek().find((one) => one.id === id));

  /** @param {Job} one */
  async function contentOf(one) {
    return (await one.content) ?? Promise.reject(new ApiError("input", UNOPENED));
  }

  /**
   * @param {Job} one @param {string | null} into null makes a market
   * @param {{dry_run?: boolean, skip_bad?: boolean}} how
   * @param {AbortSignal} signal @param {(now: Progress) => void} tell
   * @returns {Promise<Result<"import_table"> | Result<"create_market">>}
   */
  async function send(one, into, how, signal, tell) {
    const { duplicates, ...choices } = one.choices;
    const file = { ...choices, ...how, base64: await contentOf(one) };
    const { kind, append, trade } = one;
    const label = one.file.name;
    /**
     * @param {{geocode?: boolean}} own
     * @returns {Promise<Result<"import_table"> | Result<"create_market">>}
     */
    function run(own) {
      if (into && kind) {
        const table = { market: into, kind, name: label, append, duplicates };
        return follow("import_table", { ...file, ...own, ...table }, tell, signal);
      }
      const made = { file_name: label, trade, name: how.dry_run ? null : one.name };
      return follow("create_market", { ...file, ...own, ...made }, tell, signal);
    }
    return consent.withGeocoder(run, ({ reading }) => reading?.question?.about === "geocode");
  }

  /** @param {Partial<Job>} changes to the first job */
  function change(changes) {
    if (saving.busy) return;
    const [first, ...rest] = queue.peek();
    saving.forgetError();
    queue.value = [{ ...first, ...changes }, ...rest];
  }

  /** Take a job off the list; by default the first. */
  function drop(id = queue.peek()[0]?.id) {
    saving.forgetError();
    queue.value = queue.peek().filter((one) => one.id !== id);
  }

  function rankSites() {
    const { file, choices } = queue.peek()[0];
    drop();
    sites.takeFile(file, choices);
  }

  /** The button has said how many rows are left out, so pressing it is the user's word for that. */
  async function save() {
    const [reading, into] = [tried.fresh?.reading, tried.args?.into ?? null];
    if (!reading || reading.question || saving.busy) return;
    if (!into) change({ name: name.peek() });
    const [one] = queue.peek();
    const how = { skip_bad: reading.good_rows < reading.all_rows };
    const result = await saving.perform((signal, tell) => send(one, into, how, signal, tell));
    if (!result) return;
    // The market may have changed since the dry run, and raised a question.
    if (result.reading?.question) return tried.refresh();
    batch(() => {
      drop(one.id);
      // The Sites tab now ranks the market's own list.
      if (one.kind === "candidates") sites.forgetFile();
      if ("imported" in result) toast.value = { text: `${result.summary}.` };
      else if (result.market) created.value = { market: result.market };
    });
  }

  return {
    queue,
    job,
    identifying,
    tried,
    shown,
    backdrop,
    saving,
    created,
    target,
    isExample,
    makesMarket,
    name,
    change,
    save,
    rankSites,
    skip: () => saving.busy || drop(),
    /** @param {File[]} files @param {{kind: string, append?: boolean, choices?: Choices}} [wanted] */
    take(files, wanted) {
      const most = markets.value?.upload_bytes ?? Number.POSITIVE_INFINITY;
      const jobs = files.map((file) => {
        const one = jobOf(file, nextId(), most);
        const guesses = file.size > WORTH_IDENTIFYING ? [] : one.guesses;
        return wanted ? { ...one, ...wanted, isAsked: true, asNew: false, guesses } : one;
      });
      // A file that is dropped again, once corrected, takes the place of its earlier self.
      const names = new Set(files.map((file) => file.name));
      const isKept = (/** @type {Job} */ one, /** @type {number} */ at) =>
        !names.has(one.file.name) || (at === 0 && saving.busy);
      queue.value = [...queue.peek().filter(isKept), ...jobs];
    },
    /** @param {Choices} answers */
    choose: (answers) => change({ choices: { ...queue.peek()[0].choices, ...answers } }),
    /** Answers about one kind's columns mean nothing for another. @param {string} kind */
    readAs: (kind) =>
      change({ kind, append: false, choices: { sheet: queue.peek()[0].choices.sheet } }),
    close() {
      saving.cancel();
      queue.value = [];
    },
  };
}
