/** @import { InputChange } from "../ui/controls.js" */
/** @import { Places } from "./state.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { messagesOf } from "../ui/format.js";
import { Icon } from "../ui/icons.js";

/** A combobox over `search_place`. */
export function Search() {
  const { search } = useApp();
  const [{ text, active }, matches, result] = [
    search.box.value,
    search.matches.value,
    search.found.fresh,
  ];
  const close = () => search.update({ open: false, entered: false });
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const [step, { length }] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], matches];
    if (step) search.update({ open: true, active: length && (active + step + length) % length });
    else if (event.key === "Enter") search.update({ open: true, entered: true });
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }
  // The box keeps the focus, or its list would close before the click.
  const keepFocus = (/** @type {Event} */ event) => event.preventDefault();
  const options = matches.map(
    (match, at) => html`<div
      id="match-${at}" class="spread" role="option" aria-selected=${at === active}
      onMouseDown=${keepFocus} onClick=${() => search.choose(match)}
    ><span>${match.name}</span><span class="hint">${kindOf(match)}</span></div>`,
  );
  return html`<div class="search">
    <${Icon} name="search" />
    <input type="text" role="combobox" placeholder="Find a place" autocomplete="off" maxlength="200"
      aria-label="Find a place" aria-autocomplete="list" aria-controls="matches"
      aria-expanded=${matches.length > 0}
      aria-activedescendant=${matches[active] && `match-${active}`}
      value=${text} onBlur=${close} onKeyDown=${onKeyDown}
      onInput=${(/** @type {InputChange} */ event) => search.type(event.currentTarget.value)} />
    <div class="matches sheet raised" id="matches" role="listbox" aria-label="Places"
      hidden=${!matches.length}>
      ${options}
    </div>
    ${
      result &&
      !matches.length &&
      html`<p class="matches sheet raised hint spread" role="status">
        <${WhyNone} result=${result} />
      </p>`
    }
  </div>`;
}

/** @param {Places["matches"][number]} match */
function kindOf({ kind, geoid, in_area }) {
  if (in_area) return kind;
  return `${kind}, ${geoid ? "in the buffer" : "outside the market"}`;
}

/** @param {{result: Places}} props */
function WhyNone({ result }) {
  const { consent, search } = useApp();
  if (consent.allows("geocode") === false)
    return "No such name here, and “Look up addresses” is off.";
  if (!search.box.value.outside)
    return "No such name here. Press Enter to look it up as an address.";
  return messagesOf(result.caveats, /^(no_match|geocoder_unavailable)$/)[0] ?? "Nothing matches.";
}
