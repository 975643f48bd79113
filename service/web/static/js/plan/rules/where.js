/** Where a plan may open, in which formats, and in whose territories. */

/** @import { Group } from "./form.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import { Button, Checkbox, Select } from "../../ui/controls.js";
import { MoneyInput, typedMoney } from "../../ui/fields.js";
import { count, counted, titled } from "../../ui/format.js";
import { given } from "../../view/rules.js";
import { same } from "../../view/view.js";
import { forLink } from "../adopting.js";
import { NeedsTable } from "../needs.js";

/** A broker's sites go in the link, which a browser would refuse with many more. */
const MOST_LISTED = 1000;

/** @type {Group} */
export const where = {
  title: "Where to open",
  says({ plan }) {
    const { candidates, imported_candidates } = plan.rules.value;
    return [
      candidates && `a list of ${counted(candidates.length, "site")}`,
      imported_candidates && "our kept candidates",
    ];
  },
  Fields: Where,
};

function Where() {
  const [app, market] = [useApp(), useMarket()];
  const { rules, setRules, unmarked } = app.plan;
  const { candidates, imported_candidates } = rules.value;
  const open = (app.sites.reading.fresh?.sites ?? []).map((site) => forLink(market, site));
  const usable = open.length > 0 && open.length <= MOST_LISTED;
  const source = candidates ? "list" : imported_candidates ? "kept" : "anywhere";
  /** A site of one source means nothing in another. @param {string} to */
  const choose = (to) =>
    setRules({
      candidates: to === "list" ? open : null,
      imported_candidates: to === "kept",
      require: null,
      exclude: null,
    });
  /** @param {string} id @param {string} label @param {unknown} offered */
  const radio = (id, label, offered) => html`<label class="choice inline across">
    <input type="radio" name="where" checked=${source === id} disabled=${!offered && source !== id}
      onChange=${() => choose(id)} />${label}
  </label>`;
  const listed = candidates ?? open;
  const points = (/** @type {typeof listed} */ all) =>
    all.map(({ id, lon, lat, type, cost, rent, size }) => [id, lon, lat, type, cost, rent, size]);
  const outdated = candidates && usable && !same(points(candidates), points(open));
  const why = open.length
    ? `A list of over ${count(MOST_LISTED)} sites must first be kept in the market.`
    : "No broker's list is open.";
  const free = unmarked.value;
  /** @param {"require" | "exclude"} how */
  const chooser = (how) => html`<${Select} label="${titled(how)} a site" value=""
    options=${[["", "Choose…"], ...free.map(({ id, name }) => [id, name])]}
    onChoose=${(/** @type {string} */ id) => id && app.plan.mark(id, how)} />`;
  const marking =
    source === "anywhere"
      ? html`<p class="hint across">Click a zone to require a store there, or to exclude it.</p>`
      : free.length <= MOST_LISTED && [chooser("require"), chooser("exclude")];
  return html`<div class="editor" role="group" aria-label="Where to open">
    ${radio("anywhere", "Anywhere that people live", true)}
    ${radio("kept", `At our kept candidates (${count(market.candidates)})`, market.candidates)}
    ${radio("list", `At the sites of a broker's list (${count(listed.length)})`, usable)}
    ${
      !usable &&
      !candidates &&
      html`<p class="needs hint spread across">
        ${why}<${Button} class="small" onClick=${() => app.show("sites")}>Go to Sites<//>
      </p>`
    }
    ${
      outdated &&
      html`<p class="needs hint spread across">
        Sites has another list open.
        <${Button} class="small" onClick=${() => choose("list")}>Use that one<//>
      </p>`
    }
    ${app.shows("plan") && marking}
  </div>`;
}

/** @type {Group} */
export const formats = {
  title: "Formats and costs",
  says({ plan }) {
    const { types, costs } = plan.rules.value;
    const priced = Object.entries(costs ?? {}).map(
      ([name, cost]) => `${lower(name)} at ${typedMoney(cost)}`,
    );
    return [types && `only ${types.map(lower).join(" or ")}`, ...priced];
  },
  Fields: Formats,
};

/** @param {string} format */
export const lower = (format) => titled(format).toLowerCase();

function Formats() {
  const [{ rules, setRules }, market] = [useApp().plan, useMarket()];
  const all = market.formats.map(({ name }) => name);
  const { costs } = rules.value;
  const types = rules.value.types ?? all;
  const rows = market.formats.map(({ name, cost }) => {
    /** @param {boolean} on */
    function toggle(on) {
      const next = all.filter((one) => (one === name ? on : types.includes(one)));
      setRules({ types: next.length === all.length ? null : next });
    }
    const setCost = (/** @type {number | null} */ to) =>
      setRules({ costs: given({ ...costs, [name]: /** @type {number} */ (to) }) });
    return html`
      <${Checkbox} checked=${types.includes(name)} onToggle=${toggle}
        disabled=${same(types, [name])}>${titled(name)}<//>
      <${MoneyInput} aria-label="Cost to open: ${titled(name)}" value=${costs?.[name]}
        placeholder=${typedMoney(cost)} onSet=${setCost} />`;
  });
  return html`<div class="editor">
    <span class="hint">May open</span><span class="hint">Cost to open</span>${rows}
  </div>`;
}

/** @type {Group} */
export const territories = {
  title: "Territories",
  says({ plan }) {
    const open = plan.rules.value.open_in_territories;
    if (open === "any") return ["may open in any territory"];
    return [
      open &&
        `may open in the territories of ${open.length > 1 ? `${open.length} owners` : open[0]}`,
    ];
  },
  Fields: Territories,
};

function Territories() {
  const { rules, setRules, choices } = useApp().plan;
  const owners = choices.value?.owners.map(({ name }) => name) ?? [];
  const open = rules.value.open_in_territories ?? [];
  if (!owners.length) {
    return html`<div class="editor">
      <${NeedsTable} kind="territories" says="No franchisee has a protected territory yet." />
    </div>`;
  }
  const boxes = (open === "any" ? [] : owners).map((name) => {
    const others = [...open].filter((one) => one !== name);
    const toggle = (/** @type {boolean} */ on) =>
      setRules({ open_in_territories: on ? [...others, name] : others });
    return html`<${Checkbox} checked=${open.includes(name)} onToggle=${toggle}>${name}<//>`;
  });
  return html`<div class="editor">
    <fieldset class="across">
      <legend>A plan keeps out of every territory, except those of</legend>
      <${Checkbox} checked=${open === "any"}
        onToggle=${(/** @type {boolean} */ on) => setRules({ open_in_territories: on ? "any" : null })}>
        Every owner
      <//>
      <div class="ticks">${boxes}</div>
    </fieldset>
  </div>`;
}
