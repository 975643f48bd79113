/** A slider for each of the overlay's criteria. */

/** @import { Market } from "../api/types.js" */
import { commit, preview, state } from "../state/store.js";
import { button, select, slider } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { percent, titled } from "../ui/format.js";
import { currentRanking } from "./data.js";

const NEW_WEIGHT = 0.2;

/** @param {Market} here */
export function weightSliders({ screening: { criteria, fields } }) {
  const own = Object.fromEntries(criteria.map(({ field, weight }) => [field, weight]));
  const weights = state.view.weights ?? own;
  const total = Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  const described = [...criteria, ...(currentRanking()?.criteria ?? [])];
  // A link's weights may be on any scale.
  const max = Math.max(1, ...Object.values(weights));
  /** @param {string} name @param {number} to */
  function changed(name, to) {
    const othersWeigh = Object.entries(weights).some(([one, weight]) => one !== name && weight);
    // The last criterion cannot be switched off, as nothing would be left to rank by.
    return { weights: { ...weights, [name]: to || othersWeigh ? to : max / 100 } };
  }
  const rows = Object.entries(weights).map(([name, weight]) => {
    const low = described.find(({ field }) => field === name)?.prefer === "low";
    const id = `weight-${name}`;
    return h(
      "div.weight",
      { key: name },
      h(
        "label",
        { for: id },
        titled(fields[name] ?? name),
        low && h("span.hint", {}, " less is better"),
      ),
      slider(
        weight,
        (to) => preview(changed(name, to)),
        (to) => commit(changed(name, to), id),
        { id, min: 0, max, step: max / 100, "aria-valuetext": percent(weight / total, 0) },
      ),
      h("span.amount", {}, percent(weight / total, 0)),
    );
  });
  /** @type {[string, string][]} */
  const unused = Object.entries(fields).flatMap(([name, label]) =>
    name in weights ? [] : [[name, titled(label)]],
  );
  const add = (/** @type {string} */ name) => commit(changed(name, NEW_WEIGHT * max));
  return h(
    "div.weights",
    { role: "group", "aria-label": "The overlay's weights" },
    rows,
    h(
      "div.tools",
      {},
      unused.length > 0 &&
        select("", [["", "Add a criterion…"], ...unused], add, {
          key: unused.length,
          "aria-label": "Add a criterion",
        }),
      button("Restore", () => commit({ weights: null }), {
        class: "quiet",
        off: !state.view.weights,
        title: "Restore the market's own weights",
      }),
    ),
  );
}
