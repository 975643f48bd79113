/** @import { Core } from "../app.js" */

/** The factors on the centers' capacities, and what more capacity is worth. @param {Core} core */
export function createSupply({ feeds, view, commit, market, scenario, shows }) {
  return {
    worth: feeds.of("capacity_value", () =>
      shows("supply") && market.value?.centers.length ? scenario({}) : null,
    ),
    /**
     * The factor set on exactly this category or pattern.
     * @param {string} dc @param {string} category
     */
    factorOf: (dc, category) =>
      view.value.scales
        .filter((scale) => scale.dc === dc && scale.category === category)
        .reduce((product, scale) => product * scale.factor, 1),
    /** @param {string} dc @param {string} category @param {number} factor */
    setFactor(dc, category, factor) {
      const others = view.value.scales.filter((one) => one.dc !== dc || one.category !== category);
      commit({ scales: factor === 1 ? others : [...others, { dc, category, factor }] });
    },
  };
}
