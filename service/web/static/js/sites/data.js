/** A broker's list: the file that was dropped, how it was read, and its ranking. */

/** @import { Feed } from "../api/feed.js" */
/** @import { Market } from "../api/types.js" */
/** @import { Evaluation, SiteFile, Verdict } from "./types.js" */
import { call } from "../api/client.js";
import { allows, callWithConsent } from "../state/consent.js";
import { feed, isScreening, market, scenario } from "../state/data.js";
import { arrange, changed, commit, set, state } from "../state/store.js";
import { tidyStore } from "../state/view.js";
import { scrollSoon } from "../ui/dom.js";
import { formatOf } from "../ui/format.js";

/** The server's limit. */
const MOST_BYTES = 5_000_000;
/** More than this would bury the map, and nobody reads that far. */
const MOST_SHOWN = 200;

/**
 * The answers to the server's questions, as the arguments of `read_sites`.
 * @typedef {{columns?: Record<string, string>, units?: string[], where?: string[]}} Choices
 */

/** It lasts as long as the page: a file is too large for a link. */
export const list = {
  /** @type {{name: string, base64: string, serial: number} | null} */
  file: null,
  /** @type {Choices} */
  choices: {},
  /** The id of the site whose row is open. @type {string | null} */
  open: null,
};
let serial = 0;

export const onShow = () => state.layout.side === "sites" && !isScreening();

/** A question names the file by its serial, as it is compared at every change. @type {Feed<SiteFile>} */
export const reading = feed(
  ({ market, choices }, signal) =>
    callWithConsent(
      "read_sites",
      { market, name: list.file?.name, base64: list.file?.base64, ...choices },
      signal,
      (/** @type {SiteFile} */ { question }) => question?.about === "geocode",
    ),
  () => {
    const { file, choices } = list;
    if (!file || !market.value?.can_plan) return null;
    return { market: state.view.market, serial: file.serial, choices, geocode: allows("geocode") };
  },
  { inline: true },
);

/** @type {Feed<Evaluation>} */
export const ranking = feed(
  ({ read, ...args }, signal) =>
    call("evaluate_sites", { ...args, sites: read && reading.value?.sites }, signal),
  () => {
    const any = list.file ? reading.fresh?.sites.length : market.value?.candidates;
    return any && onShow() ? scenario({ read: list.file && reading.args }) : null;
  },
  { inline: true },
);

/** The best first. */
export function listedSites() {
  return onShow() && !ranking.error ? (ranking.value?.sites.slice(0, MOST_SHOWN) ?? []) : [];
}

/** @param {File} file */
export async function takeFile(file) {
  const refuse = (/** @type {string} */ line) =>
    set({ notice: { title: `${file.name} was not read.`, lines: [line] } });
  if (file.size > MOST_BYTES) {
    return refuse("It is over 5 MB. Load it with: candy import candidates FILE");
  }
  const base64 = await encoded(file);
  if (base64 === null) return refuse("The browser could not open it. Is it a folder?");
  serial += 1;
  replace({ name: file.name, base64, serial }, {});
  set({ notice: null });
  if (state.view.screen !== null) commit({ screen: null });
  arrange({ side: "sites", focus: "normal" });
}

export const dropFile = () => replace(null, {});

/** @param {Choices} choices */
export const choose = (choices) => replace(list.file, { ...list.choices, ...choices });

/** @param {Verdict} site */
export function toggleSite({ id }) {
  list.open = list.open === id ? null : id;
  changed();
  scrollSoon("#sites .open");
}

/** It keeps its id, by which the server knows it to be open. @param {Market} here @param {Verdict} site */
export function addToScenario(here, site) {
  const { add } = state.view;
  const format = formatOf(here, site.type);
  const store = tidyStore({
    ...site,
    // Lists from different hands share ids such as 1 and 2, and two stores cannot.
    id: [...here.stores, ...add].some(({ id }) => id === site.id) ? null : site.id,
    size: site.stated_size,
    // What is only its format's goes on following the market's settings.
    cost: site.cost === format.cost ? null : site.cost,
    rent: site.rent === format.rent ? null : site.rent,
  });
  commit({ add: [...add, store] });
}

/** @param {typeof list.file} file @param {Choices} choices */
function replace(file, choices) {
  if (file !== list.file) reading.clear();
  Object.assign(list, { file, choices, open: null });
  ranking.clear();
  changed();
}

/** @param {File} file @returns {Promise<string | null>} */
function encoded(file) {
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(String(reader.result).replace(/^data:[^,]*,?/, ""));
    reader.onerror = () => done(null);
    reader.readAsDataURL(file);
  });
}

/** A file may be dropped anywhere on the page. Left alone, the browser would open it instead. */
export function followDrops() {
  /** @param {DragEvent} event @param {boolean} over */
  function hear(event, over) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", over);
  }
  addEventListener("dragover", (event) => hear(event, true));
  addEventListener("dragleave", (event) => hear(event, event.relatedTarget !== null));
  addEventListener("drop", (event) => {
    hear(event, false);
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    if (market.value?.can_plan) takeFile(file);
    else set({ notice: { title: "This market has no demand model to rank sites with." } });
  });
}
