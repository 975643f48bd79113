/** "Export map": the map as it is on screen, as one HTML file. */

/** @import { Market } from "../api/types.js" */
/** @import { App } from "../app.js" */
import { mapPage, messageOf } from "../api/client.js";
import { ringsOf } from "../map/geometry.js";
import { letter } from "../market/names.js";
import { worded } from "../market/trust.js";
import { planPart } from "../plan/exported.js";
import { contentsOf, figureOf, servedCells } from "../screening/wording.js";
import { MEASURES, openAs, ownCaveats, siteKind, whyUnranked } from "../sites/wording.js";
import { download } from "../ui/download.js";
import { count, joined, shortDollars } from "../ui/format.js";

/** @param {App} app */
export async function exportMap(app) {
  try {
    await finalFigures(app);
    const market = /** @type {Market} */ (app.market.value);
    const { args, shown } = app.isScreening.value ? cellMap(app, market) : zoneMap(app, market);
    const { competitors } = app.view.value;
    const camera = app.map.camera.moved.value?.position ?? null;
    const page = await mapPage({
      ...args,
      on_screen: { build: market.build, competitors, camera, ...shown },
    });
    const stamp = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
    download(`candy-map-${stamp}.html`, "text/html", page);
    app.toast.value = { text: "Map exported" };
  } catch (error) {
    app.notice.value = { title: "The map was not exported.", lines: [messageOf(error)] };
    app.market.refresh(); // in case it was rebuilt, so that the next try can succeed
  }
}

/** Wait for the figures that are about to be replaced. @param {App} app */
export async function finalFigures({
  market,
  zones,
  plan,
  screening,
  stores,
  sites,
  toast,
  answered,
}) {
  const needed = [market, zones.layers, plan.quick, screening.values, screening.ranking];
  const drawn = [...needed, plan.proven, stores.areas, sites.reading, sites.ranking];
  if (drawn.some(({ busy }) => busy)) {
    toast.value = { text: "The map will be exported once its figures have come" };
  }
  await answered(drawn);
  const failed = needed.find(({ error }) => error && error.kind !== "cancelled");
  if (failed) throw failed.error;
}

/** @param {App} app @param {Market} market */
function zoneMap(app, market) {
  const [view, plan, { zones }] = [app.view.value, app.plan.shown.value, app];
  const layer = /** @type {typeof view.mode} */ (zones.layer.value.id);
  const [ofPlan, ofSites] = [plan && planPart(plan, market), sitesPart(app, market)];
  const shown = {
    ...ofPlan,
    ...ofSites,
    notes: [...(ofPlan?.notes ?? []), ...(ofSites?.notes ?? [])],
    letters: view.add.map((_, index) => letter(index)),
    breaks: zones.colours.value?.scale.breaks,
    drive_times: driveTimes(app),
  };
  return { args: app.scenario({ layer, segment: view.segment }), shown };
}

/** @param {App} app @param {Market} market */
function sitesPart({ sites, view }, market) {
  const [found, listed] = [sites.ranking.value, sites.listed.value];
  if (!found || !listed.length) return null;
  const by = found.ranked_by;
  const format = by === "net_new_index" ? count : shortDollars;
  return {
    sites: listed.map((site) => ({
      number: site.rank ?? 0,
      name: site.name,
      lon: site.lon,
      lat: site.lat,
      detail: joined([openAs(market, view.value.add, site), siteKind(market, site)]),
      figure: by ? format(site[by] ?? 0) : "",
      figure_is: by ? worded(found, MEASURES[by]).toLowerCase() : "",
    })),
    notes: [
      ...whyUnranked(found),
      "Each site is evaluated as if it alone opened.",
      ...ownCaveats(found),
    ],
  };
}

/** @param {App} app */
function driveTimes({ stores }) {
  const [drawn, found] = [stores.outlines.value, stores.areas.fresh];
  if (!found || !drawn.length) return null;
  const minutes = drawn.map((area) => area.minutes).join(", ");
  return {
    label: `${minutes} minutes from ${found.name || found.store}`,
    outlines: drawn.flatMap(({ outline }) => ringsOf(outline)),
  };
}

/** @param {App} app @param {Market} market */
function cellMap({ screening, view }, market) {
  const layer = screening.layer.value;
  const numbered = screening.best.value.map((cell) => ({
    number: cell.number,
    name: cell.label,
    lon: cell.lon,
    lat: cell.lat,
    detail: joined([cell.tied && "Tied", contentsOf(cell), cell.h3]),
    figure: figureOf(cell, layer),
  }));
  const leftOut = view.value.unserved && screening.canLeaveOut.value;
  const notes = leftOut ? [`The list leaves out ${servedCells(market, layer)}.`] : [];
  return { args: screening.mapArgs.value, shown: { numbered, notes } };
}
