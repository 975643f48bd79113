/** A broker's list: the file that was dropped, how it was read, and its ranking. */

/** @import { Market, Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { Choices } from "../importing/jobs.js" */
import { call, follow } from "../api/client.js";
import { base64Of } from "../importing/jobs.js";
import { formatOf } from "../market/names.js";
import { batch, computed, effect, signal } from "../preact.js";
import { scrollSoon } from "../ui/browser.js";
import { sharedAttributes, tidyStore } from "../view/view.js";

/** The server's limit. */
const MOST_BYTES = 5_000_000;
/** A tab's storage holds about 5 million characters. */
const MOST_REMEMBERED = 3_000_000;
const REMEMBERED = "candy-sites";
/** More than this would bury the map, and nobody reads that far. */
const MOST_SHOWN = 200;

/** @typedef {Result<"evaluate_sites">} Evaluation */
/** @typedef {Evaluation["sites"][number]} Site */
/** @typedef {{name: string, base64: string}} SiteFile */

/** @param {Core} core */
export function createSites(core) {
  const { feeds, view, commit, show, shows, notice, market, scenario, consent } = core;
  /** A file is too large for a link, so this tab of the browser remembers it. */
  const before = JSON.parse(sessionStorage.getItem(REMEMBERED) ?? "{}");
  const file = signal(/** @type {SiteFile | null} */ (before.file ?? null));
  const choices = signal(/** @type {Choices} */ (before.choices ?? {}));
  effect(() => {
    const text = JSON.stringify({ file: file.value, choices: choices.value });
    sessionStorage.setItem(REMEMBERED, text.length <= MOST_REMEMBERED ? text : "{}");
  });
  /** How many sites get a page in the report. */
  const pages = signal(5);
  /** The id of the site whose row is open. */
  const openId = signal(/** @type {string | null} */ (null));
  const inSight = computed(() => shows("sites"));

  // Arguments are compared at every change, so these two leave out the file and its sites.
  // `replace` clears them instead.
  const reading = feeds.custom(
    () =>
      file.value && market.value?.can_plan
        ? { market: view.value.market, choices: choices.value, geocode: consent.allows("geocode") }
        : null,
    (args, signal) => {
      const { duplicates, ...answers } = args.choices;
      const request = { market: args.market, ...file.value, ...answers, details: true };
      return consent.withGeocoder(
        (own) => call("read_sites", { ...request, ...own }, signal),
        ({ question }) => question?.about === "geocode",
      );
    },
    { inline: true },
  );
  const ranking = feeds.custom(
    () => {
      const any = file.value ? reading.fresh?.sites.length : market.value?.candidates;
      if (!any || !inSight.value) return null;
      return scenario({ ...view.value.terms, read: file.value && reading.args });
    },
    (args, signal, tell) => follow("evaluate_sites", withSites(args), tell, signal),
    { inline: true },
  );
  /** @template {{read: unknown}} A @param {A} args */
  function withSites({ read, ...args }) {
    return { ...args, sites: read ? reading.value?.sites : null };
  }
  /** The best first. */
  const listed = computed(() =>
    inSight.value && !ranking.error ? (ranking.value?.sites.slice(0, MOST_SHOWN) ?? []) : [],
  );

  /** @param {typeof file.value} next @param {Choices} answers */
  function replace(next, answers) {
    batch(() => {
      if (next !== file.value) reading.clear();
      ranking.clear();
      [file.value, choices.value, openId.value] = [next, answers, null];
    });
  }

  return {
    file,
    choices,
    openId,
    pages,
    /** The arguments of the report on the list that is on screen. */
    reportArgs: () => ranking.freshArgs && { ...withSites(ranking.freshArgs), top: pages.value },
    reading,
    ranking,
    listed,
    /** Those that need a marker: a site that is open has a store's already. */
    unopened: computed(() => listed.value.filter(({ open }) => !open)),
    /** @param {File} given @param {Choices} [answers] */
    async takeFile(given, answers = {}) {
      /** @param {string} line */
      function refuse(line) {
        notice.value = { title: `${given.name} was not read.`, lines: [line] };
      }
      if (given.size > MOST_BYTES) {
        return refuse("It is over 5 MB. To rank it, drop it again and keep it in the market.");
      }
      const base64 = await base64Of(given);
      if (base64 === null) return refuse("The browser could not open it. Is it a folder?");
      replace({ name: given.name, base64 }, answers);
      notice.value = null;
      show("sites");
    },
    forgetFile: () => replace(null, {}),
    /** @param {Choices} answers */
    choose: (answers) => replace(file.value, { ...choices.value, ...answers }),
    /** Answers about one sheet mean nothing for another. @param {string | null} [sheet] */
    chooseAnew: (sheet) => replace(file.value, sheet ? { sheet } : {}),
    /** @param {Site} site */
    toggle({ id }) {
      openId.value = openId.value === id ? null : id;
      scrollSoon("#sites .open");
    },
    /** It keeps its id, by which the server knows it to be open. @param {Site} site */
    addToScenario(site) {
      const [shown, { add }] = [/** @type {Market} */ (market.value), view.value];
      const format = formatOf(shown, site.type);
      const store = tidyStore({
        ...site,
        // Lists from different brokers share ids such as 1 and 2, and two stores cannot.
        id: [...shown.stores, ...add].some(({ id }) => id === site.id) ? null : site.id,
        size: site.stated_size,
        attributes: sharedAttributes(shown, site),
        // A cost or rent that is just its format's goes on following the market's settings.
        cost: site.cost === format.cost ? null : site.cost,
        rent: site.rent === format.rent ? null : site.rent,
      });
      commit({ add: [...add, store] });
    },
  };
}
