/** The saved scenarios and the two that are compared, while their dialog is open. */

/** @import { Comparison, ListedScenario } from "../api/types.js" */
/** @import { Feed } from "../api/feed.js" */
import { isShowing } from "../ui/messages.js";
import { feed, market } from "./data.js";
import { changed, state } from "./store.js";

export const SCENARIOS = "Saved scenarios";

/** Empty is the market as it stands. @type {{a: string, b: string | null}} */
let chosen = { a: "", b: null };

/** @type {Feed<{scenarios: ListedScenario[]}>} */
export const saved = feed(
  "list_scenarios",
  () => (market.value && isShowing(SCENARIOS) ? { market: state.view.market } : null),
  { inline: true },
);

/** @type {Feed<Comparison>} */
export const compared = feed(
  "compare_scenarios",
  () => {
    const { a, b } = pair();
    return saved.fresh && a !== b ? { ...saved.args, a: a || null, b: b || null } : null;
  },
  { inline: true },
);

export const usable = () =>
  saved.value?.scenarios.flatMap(({ name, problem }) => (problem ? [] : [name])) ?? [];

/** Until the user chooses, the first scenario is set against the market as it stands. */
export function pair() {
  const known = ["", ...usable()];
  return {
    a: known.find((name) => name === chosen.a) ?? "",
    b: known.find((name) => name === chosen.b) ?? known[1] ?? "",
  };
}

/** @param {Partial<ReturnType<typeof pair>>} sides */
export function compare(sides) {
  chosen = { ...pair(), ...sides };
  changed();
}
