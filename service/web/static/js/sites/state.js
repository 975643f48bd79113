/** A broker's list: the file that was dropped, how it was read, and its ranking. */

/** @import { Args, Market, Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
import { call } from "../api/client.js";
import { formatOf } from "../market/names.js";
import { batch, computed, signal } from "../preact.js";
import { scrollSoon } from "../ui/browser.js";
import { sharedAttributes, tidyStore } from "../view/view.js";

/** The server's limit. */
const MOST_BYTES = 5_000_000;
/** More than this would bury the map, and nobody reads that far. */
const MOST_SHOWN = 200;

/** @typedef {Result<"read_sites">} SiteFile */
/** @typedef {Result<"evaluate_sites">} Evaluation */
/** @typedef {Evaluation["sites"][number]} Site */
/**
 * @typedef {Pick<Args<"read_sites">, "columns" | "units" | "where">} Choices the answers to its questions
 */

/** @param {Core} core */
export function createSites(core) {
  const { feeds, view, commit, show, shows, notice, market, scenario, consent } = core;
  /** It lasts as long as the page, since a file is too large for a link. */
  const file = signal(/** @type {{name: string, base64: string} | null} */ (null));
  const choices = signal(/** @type {Choices} */ ({}));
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
      const request = { market: args.market, ...file.value, ...args.choices };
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
    ({ read, ...args }, signal) =>
      call("evaluate_sites", { ...args, sites: read && reading.value?.sites }, signal),
    { inline: true },
  );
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
    reading,
    ranking,
    listed,
    /** Those that need a marker: a site that is open has a store's already. */
    unopened: computed(() => listed.value.filter(({ open }) => !open)),
    /** @param {File} given */
    async takeFile(given) {
      /** @param {string} line */
      function refuse(line) {
        notice.value = { title: `${given.name} was not read.`, lines: [line] };
      }
      if (given.size > MOST_BYTES) {
        return refuse("It is over 5 MB. Load it with: candy import candidates FILE");
      }
      const base64 = await base64Of(given);
      if (base64 === null) return refuse("The browser could not open it. Is it a folder?");
      replace({ name: given.name, base64 }, {});
      notice.value = null;
      show("sites");
    },
    forgetFile: () => replace(null, {}),
    /** @param {Choices} answers */
    choose: (answers) => replace(file.value, { ...choices.value, ...answers }),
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

/** @param {File} file @returns {Promise<string | null>} */
function base64Of(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:[^,]*,?/, ""));
    reader.onerror = () => resolve(null);
    reader.readAsDataURL(file);
  });
}
