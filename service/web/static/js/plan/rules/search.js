/** How hard the search works. */

/** @import { Changes, Rules } from "../../view/rules.js" */
/** @import { Group } from "./form.js" */
import { useApp, useMarket } from "../../context.js";
import { html } from "../../preact.js";
import { Checkbox, Select } from "../../ui/controls.js";

/** @type {Record<string, {label: string, rules: Changes}>} */
const SEARCHES = {
  quick: { label: "Quick", rules: { effort: "quick", method: null } },
  normal: { label: "Normal", rules: { effort: null, method: null } },
  thorough: {
    label: "Thorough, for the tightest proof",
    rules: { effort: "thorough", method: null },
  },
  greedy: {
    label: "One store at a time, as a baseline",
    rules: { effort: null, method: "greedy" },
  },
};

/** @param {Rules} rules */
const searchOf = ({ effort, method }) => (method === "greedy" ? method : (effort ?? "normal"));

/** @type {Group} */
export const search = {
  title: "Search",
  says({ plan }) {
    const kind = searchOf(plan.rules.value);
    return [
      kind === "greedy" ? "one store at a time" : kind !== "normal" && `a ${kind} search`,
      plan.objective.value === "revenue" && "average weeks",
    ];
  },
  Fields() {
    const [{ plan, commit }, { centers }] = [useApp(), useMarket()];
    const objective = plan.objective.value;
    const overlook = (/** @type {boolean} */ on) =>
      commit({ objective: on ? "revenue" : "calendar_revenue" });
    return html`<div class="editor">
      <div class="across">
        <${Select} label="Kind of search" value=${searchOf(plan.rules.value)}
          options=${Object.entries(SEARCHES).map(([id, { label }]) => [id, label])}
          onChoose=${(/** @type {string} */ id) => plan.setRules(SEARCHES[id].rules)} />
      </div>
      ${
        (objective === "revenue" || (objective === "calendar_revenue" && centers.length > 0)) &&
        html`<div class="across">
          <${Checkbox} checked=${objective === "revenue"} onToggle=${overlook}>
            Overlook what supply cannot meet in peak weeks
          <//>
        </div>`
      }
    </div>`;
  },
};
