/** Sites that are required or excluded, and stores that are kept open. */

/** @import { Marked } from "../sites.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import { focusSoon } from "../../ui/browser.js";
import { Button, IconButton } from "../../ui/controls.js";
import { titled } from "../../ui/format.js";
import { hasOwnSites } from "../../view/rules.js";

/** With `only`, the list has just that kind. @param {{only?: Marked["kind"]}} props */
export function MarkedSites({ only }) {
  const rows = useApp()
    .plan.marked.value.filter(({ kind }) => !only || kind === only)
    .map(({ kind, name, says, release }) => {
      function onClick() {
        release();
        focusSoon("#rules > summary");
      }
      return html`<li class="inline">
        <span class="badge ${kind}" />
        <span class="name" title=${name}>${name}</span><span class="name hint">${says}</span>
        <${IconButton} icon="close" label="Release ${name}" onClick=${onClick} />
      </li>`;
    });
  return (
    rows.length > 0 &&
    html`<ul id="marked" tabindex="-1" aria-label="Required, excluded and kept">${rows}</ul>`
  );
}

/** @param {{site: string, how: "require" | "exclude", children: string}} props */
function MarkButton({ site, how, children }) {
  const { rules, mark } = useApp().plan;
  const pressed = rules.value[how]?.includes(site) ?? false;
  return html`<${Button} class="small" aria-pressed=${pressed}
    onClick=${() => mark(site, pressed ? null : how)}>${children}<//>`;
}

/** @param {{site: string}} props a candidate's id */
export const MarkButtons = ({ site }) => html`
  <${MarkButton} site=${site} how="require">Require it<//>
  <${MarkButton} site=${site} how="exclude">Exclude it<//>`;

/** For a zone's card, under the Plan question. @param {{geoid: string}} props */
export function ZoneMarks({ geoid }) {
  const [{ plan, question }, { formats, features }] = [useApp(), useMarket()];
  const rules = plan.rules.value;
  if (question.value.id !== "plan" || hasOwnSites(rules)) return null;
  const zone = features.find(({ properties }) => properties.geoid === geoid);
  if (zone?.properties.in_area === false) return null;
  const allowed = rules.types ?? formats.map(({ name }) => name);
  const requiring = allowed.map(
    (name) => html`<${MarkButton} site="${name}@${geoid}" how="require">
      ${allowed.length > 1 ? `Require ${titled(name).toLowerCase()}` : "Require a store"}
    <//>`,
  );
  return html`<div class="card-foot wrapping" role="group" aria-label="In the plan">
    ${requiring}<${MarkButton} site=${geoid} how="exclude">Exclude this zone<//>
  </div>`;
}
