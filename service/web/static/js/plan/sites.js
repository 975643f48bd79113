/** The places that a plan's rules name: its candidates, and what is required, excluded or kept. */

/** @import { Market, Point, Result } from "../api/types.js" */
/** @import { ReadonlySignal } from "../preact.js" */
/** @import { Changes, Rules } from "../view/rules.js" */
import { middleOf } from "../map/geometry.js";
import { zoneName } from "../market/names.js";
import { computed } from "../preact.js";
import { joined, titled } from "../ui/format.js";
import { hasOwnSites, marking, zoneOf } from "../view/rules.js";

/**
 * @typedef {Point & {id: string, name: string, type?: string | null}} Candidate
 * @typedef {object} Marked
 * @property {"required" | "excluded" | "kept"} kind
 * @property {string} name
 * @property {string} says
 * @property {Point | undefined} point
 * @property {() => void} release
 * @property {string} [site] as the rules name it
 * @property {string} [geoid] if it is a zone's
 */

/**
 * @param {ReadonlySignal<Rules>} rules @param {(changes: Changes) => void} setRules
 * @param {{value: Market | null}} market @param {{value: Result<"plan_choices"> | null}} choices
 */
export function createRuleSites(rules, setRules, market, choices) {
  const listed = computed(() => {
    const { candidates, imported_candidates } = rules.value;
    return candidates ?? (imported_candidates ? choices.value?.candidates : null);
  });
  /** There are none if the plan may open anywhere. @type {ReadonlySignal<Candidate[]>} */
  const candidates = computed(() =>
    (listed.value ?? []).map((site) => ({
      ...site,
      id: site.id ?? "",
      name: site.name || site.id || "",
    })),
  );
  /** @param {string} site @param {"require" | "exclude" | null} how */
  const mark = (site, how) => setRules(marking(rules.value, site, how));
  /** @param {string} id of an existing store @param {boolean} kept */
  function keepOpen(id, kept) {
    const others = (rules.value.keep_open ?? []).filter((one) => one !== id);
    setRules({ keep_open: kept ? [...others, id] : others });
  }

  /** @param {"required" | "excluded"} kind @param {string} site @returns {Marked} */
  function ofSite(kind, site) {
    const common = { kind, site, release: () => mark(site, null) };
    if (hasOwnSites(rules.value)) {
      const point = candidates.value.find(({ id }) => id === site);
      return { ...common, name: point?.name ?? site, says: titled(kind), point };
    }
    const geoid = zoneOf(site);
    const zone = market.value?.features.find(({ properties }) => properties.geoid === geoid);
    const format = site.slice(0, -geoid.length - 1);
    const name = zone ? zoneName(zone.properties) : geoid;
    const says = joined([titled(kind), titled(format), zone?.properties.place && `zone ${geoid}`]);
    return { ...common, name, says, geoid, point: zone && middleOf(zone) };
  }
  /** @param {string} id @returns {Marked} */
  function ofStore(id) {
    const point = market.value?.stores.find((store) => store.id === id);
    const release = () => keepOpen(id, false);
    return { kind: "kept", name: point?.name || id, says: "Kept open", point, release };
  }
  const marked = computed(() => {
    const { require = [], exclude = [], keep_open = [] } = rules.value;
    return [
      ...require.map((site) => ofSite("required", site)),
      ...exclude.map((site) => ofSite("excluded", site)),
      ...keep_open.map(ofStore),
    ];
  });
  /** The candidates that are neither required nor excluded. */
  const unmarked = computed(() => {
    const taken = new Set(marked.value.map(({ site }) => site));
    return candidates.value.filter(({ id }) => !taken.has(id));
  });
  return { candidates, marked, unmarked, mark, keepOpen };
}
