/** Place search: what is typed, its matches, and what Enter does once they have come. */

/** @import { Result } from "../api/types.js" */
/** @import { Core } from "../app.js" */
/** @import { Camera } from "../map/camera.js" */
import { call } from "../api/client.js";
import { computed, effect, html, signal } from "../preact.js";
import { GeocoderQuestion } from "../shell/consent.js";

/** @typedef {Result<"search_place">} Places */

/**
 * `entered` is true while an Enter waits for the matches, and `outside` if a geocoder may be asked.
 */
const AT_REST = { open: false, active: 0, entered: false, outside: false };

/** @param {Places} result */
const asksConsent = ({ caveats }) => caveats.some(({ code }) => code === "geocoder_not_asked");

/** @param {Core} core @param {Camera} camera */
export function createSearch(
  { feeds, view, commit, market, isScreening, consent, dialog },
  camera,
) {
  const box = signal({ text: "", ...AT_REST });
  /** @param {Partial<typeof box.value>} changes */
  function update(changes) {
    box.value = { ...box.peek(), ...changes };
  }
  computed(() => view.value.market).subscribe(() => update({ text: "" }));

  const query = computed(() => (box.value.open ? box.value.text.trim() : ""));
  // Nothing typed leaves the server until Enter.
  const found = feeds.custom(
    () =>
      market.value && query.value
        ? { market: view.value.market, query: query.value, limit: 6, offline: !box.value.outside }
        : null,
    (args, signal) =>
      consent.withGeocoder((own) => call("search_place", { ...args, ...own }, signal), asksConsent),
  );

  /** @param {Places["matches"][number]} match */
  function choose(match) {
    update({ text: match.name, ...AT_REST });
    camera.lookAt(match, match.kind === "county" ? 9 : 11);
    if (match.kind === "county") return;
    commit(isScreening.value ? { cell: match.geoid && match.h3 } : { selected: match.geoid });
  }

  function askConsent() {
    const message =
      `“${query.value}” is no name in this market. To look it up as an address, it must be sent` +
      " to the server's geocoder, which is usually the U.S. Census Bureau's. Nothing else is sent.";
    function goOn() {
      dialog.value = null;
      update({ open: true, entered: true, outside: true });
    }
    update(AT_REST);
    const body = html`<${GeocoderQuestion} message=${message} onAnswer=${goOn} />`;
    dialog.value = { title: "Look up addresses?", body };
  }

  // Act on an Enter once the matches for this very request have come.
  effect(() => {
    const [{ entered, active, outside }, result] = [box.value, found.fresh];
    if (!entered || !result || found.args?.offline === outside) return;
    if (result.matches[active]) choose(result.matches[active]);
    else if (asksConsent(result)) askConsent();
    else update(outside ? { entered: false } : { outside: true });
  });

  return {
    box,
    found,
    update,
    choose,
    matches: computed(() => (query.value ? (found.value?.matches ?? []) : [])),
    /** @param {string} text */
    type: (text) => update({ text, ...AT_REST, open: true }),
  };
}
