/** Place search: a combobox over `search_place`. */

/** @import { Match, Note } from "../api/types.js" */
/** @import { Feed } from "../api/feed.js" */
import { lookAt } from "../map/camera.js";
import { allows, callWithConsent } from "../state/consent.js";
import { feed, isScreening, market } from "../state/data.js";
import { changed, commit, state } from "../state/store.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { dialog, showDialog } from "../ui/messages.js";
import { geocoderQuestion } from "./consent.js";

/** `entered`: Enter came before the matches did. `outside`: a geocoder may be asked. */
const box = { market: "", text: "", open: false, active: 0, entered: false, outside: false };

/** @typedef {{matches: Match[], caveats: Note[]}} Places */

/** @param {Places} result */
const asksConsent = ({ caveats }) => caveats.some(({ code }) => code === "geocoder_not_asked");

/** Nothing typed leaves the server until Enter. @type {Feed<Places>} */
const found = feed(
  (args, signal) => callWithConsent("search_place", args, signal, asksConsent),
  () => {
    const query = market.value && box.open && box.text.trim();
    return query ? { market: state.view.market, query, limit: 6, offline: !box.outside } : null;
  },
);

/** @param {Partial<typeof box>} changes */
function update(changes) {
  Object.assign(box, changes);
  changed();
}

const matches = () => (box.open && box.text.trim() ? (found.value?.matches ?? []) : []);

/** Act on an Enter once the matches for the text have come. */
function followEnter() {
  if (!box.entered || !found.fresh) return;
  const match = found.fresh.matches[box.active];
  if (match) choose(match);
  else if (asksConsent(found.fresh)) askConsent();
  else update(box.outside ? { entered: false } : { outside: true });
}

function askConsent() {
  update({ open: false, entered: false, outside: false });
  const message =
    `“${box.text.trim()}” is no name in this market. To look it up as an address, it must be sent` +
    " to the server's geocoder, which is usually the U.S. Census Bureau's. Nothing else is sent.";
  const goOn = () => {
    dialog.close();
    update({ open: true, entered: true, outside: true });
  };
  showDialog("Look up addresses?", geocoderQuestion(message, goOn));
}

export function search() {
  if (box.market !== state.view.market) Object.assign(box, { market: state.view.market, text: "" });
  followEnter();
  const list = matches();
  /** @param {{target: HTMLInputElement}} event */
  const oninput = ({ target }) =>
    update({ text: target.value, open: true, active: 0, entered: false, outside: false });
  return h(
    "div.search",
    {},
    icon("search"),
    h("input", {
      type: "text",
      role: "combobox",
      placeholder: "Find a place",
      autocomplete: "off",
      maxlength: 200,
      "aria-label": "Find a place",
      "aria-autocomplete": "list",
      "aria-expanded": list.length > 0,
      "aria-controls": "matches",
      "aria-activedescendant": list[box.active] ? `match-${box.active}` : null,
      value: box.text,
      oninput,
      onblur: () => update({ open: false, entered: false }),
      onkeydown,
    }),
    h(
      "div.matches",
      { id: "matches", role: "listbox", "aria-label": "Places", hidden: !list.length },
      list.map(option),
    ),
    found.fresh && !list.length && h("p.matches.hint", { role: "status" }, whyNone(found.fresh)),
  );
}

/** @param {{caveats: Note[]}} result */
function whyNone({ caveats }) {
  if (allows("geocode") === false) return "No such name here, and “Look up addresses” is off.";
  if (!box.outside) return "No such name here. Press Enter to look it up as an address.";
  const why = caveats.find(({ code }) => code === "no_match" || code === "geocoder_unavailable");
  return why?.message ?? "Nothing matches.";
}

/** @param {Match} match @param {number} at */
function option(match, at) {
  const props = {
    id: `match-${at}`,
    role: "option",
    "aria-selected": at === box.active,
    // The box keeps the focus, or its list would close before the click.
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
    onclick: () => choose(match),
  };
  return h("div", props, h("span", {}, match.name), h("span.hint", {}, match.kind));
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const { length } = matches();
  if (step) update({ open: true, active: length && (box.active + step + length) % length });
  else if (event.key === "Enter") update({ open: true, entered: true });
  else if (event.key === "Escape") update({ open: false, entered: false });
  else return;
  event.preventDefault();
}

/** @param {Match} match */
function choose(match) {
  update({ text: match.name, open: false, active: 0, entered: false, outside: false });
  lookAt(match, match.kind === "county" ? 9 : 11);
  if (match.kind === "county") return;
  commit(isScreening() ? { cell: match.geoid && match.h3 } : { selected: match.geoid });
}
