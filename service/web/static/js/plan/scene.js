/** What the rules add to the map: territories, candidates, and the sites that are marked. */

/** @import { Geometry, Plan } from "../api/types.js" */
/** @import { App } from "../app.js" */
/** @import { Scene } from "../map/panel.js" */
/** @import { Candidate } from "./sites.js" */
import { useApp } from "../context.js";
import { Card } from "../map/card.js";
import { ringsOf } from "../map/geometry.js";
import { Pin } from "../map/pin.js";
import { Pins } from "../map/pins.js";
import { html } from "../preact.js";
import { titled } from "../ui/format.js";
import { MarkButtons } from "./rules/marked.js";

/** @param {Scene} scene @param {App} app @returns {Scene} */
export function withTerritories(scene, { plan }) {
  const drawn = (plan.choices.value?.owners ?? []).flatMap(({ name, territory }) =>
    territory ? { name, shape: /** @type {Geometry} */ (/** @type {unknown} */ (territory)) } : [],
  );
  const names = drawn.flatMap(({ name, shape }) =>
    ringsOf(shape).map((ring) => {
      const [lon, lat] = ring.reduce((top, corner) => (corner[1] > top[1] ? corner : top));
      return { name, lon, lat };
    }),
  );
  return {
    ...scene,
    keys: [...scene.keys, ["territory", "Territory", drawn.length]],
    outlined: [...drawn.map(({ shape }) => outline("territory", shape)), ...scene.outlined],
    minor: [...scene.minor, ...names],
  };
}

/** @param {Scene} scene @param {App} app @returns {Scene} */
export function planScene(scene, app) {
  const { shown, candidate } = app.plan;
  const [plan, candidates, marked] = [
    shown.value,
    app.plan.candidates.value,
    app.plan.marked.value,
  ];
  const has = (/** @type {string} */ kind) => marked.some((one) => one.kind === kind);
  const chosen = candidates.find(({ id }) => id === candidate.value);
  const usual = withTerritories(scene, app);
  return {
    ...usual,
    keys: [
      ...usual.keys,
      ["closure", "Plan closes", plan?.closures.length],
      ["expansion", "Plan adds capacity", plan?.expansions.length],
      ["candidate", "Candidate", candidates.length],
      ["required", "Required", has("required")],
      ["excluded", "Excluded", has("excluded")],
      ["kept", "Kept open", has("kept")],
    ],
    outlined: [...usual.outlined, ...(plan ? movesOf(plan) : [])],
    occupied: [...usual.occupied, ...(plan?.closures ?? [])],
    onPick(geoid) {
      candidate.value = null;
      scene.onPick(geoid);
    },
    markers: html`<${RuleMarkers} />${scene.markers}`,
    card: chosen ? html`<${CandidateCard} site=${chosen} />` : scene.card,
  };
}

/** @param {string} kind @param {Geometry} shape @returns {Scene["outlined"][number]} */
const outline = (kind, shape) => [kind, shape];

/** A line from each store that moves to its new site. @param {Plan} plan */
const movesOf = ({ moves, picks, closures }) =>
  moves.map((move) => {
    const ends = [
      closures.find(({ id }) => id === move.id),
      picks.find(({ site }) => site === move.site),
    ];
    const ring = ends.map((end) => [end?.lon, end?.lat]);
    return outline("move", { type: "Polygon", coordinates: [ring] });
  });

function RuleMarkers() {
  const { plan, commit } = useApp();
  /** @param {string | null} id */
  function choose(id) {
    plan.candidate.value = id;
  }
  const marks = plan.marked.value.map(({ kind, name, says, point, site, geoid }) => {
    const onClick = () => (geoid ? commit({ selected: geoid }) : choose(site ?? null));
    return (
      point &&
      html`<${Pin} kind=${kind} point=${point} title="${name}: ${says}" onClick=${onClick} />`
    );
  });
  return html`<${Pins} points=${plan.unmarked.value} kindOf=${() => "candidate"}
    titleOf=${(/** @type {Candidate} */ site) => `Candidate: ${site.name}`}
    onPick=${(/** @type {Candidate} */ site) => choose(site.id)} />${marks}`;
}

/** @param {{site: Candidate}} props */
function CandidateCard({ site }) {
  const { candidate } = useApp().plan;
  function close() {
    candidate.value = null;
  }
  return html`<${Card} kind="candidate" title=${site.name}
    subtitle=${site.type ? `Candidate · ${titled(site.type)}` : "Candidate"} onClose=${close}>
    <div class="card-foot wrapping"><${MarkButtons} site=${site.id} /></div>
  <//>`;
}
