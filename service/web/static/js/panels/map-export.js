/** "Export map": the map as it is on screen, as one HTML file. */

/** @import { Market, Plan } from "../api/types.js" */
import { send } from "../api/client.js";
import { camera } from "../map/camera.js";
import { colouring, layerOnShow } from "../map/colours.js";
import { ringsOf } from "../map/zones.js";
import { contentsOf, figureOf, servedCells } from "../screening/areas.js";
import { canLeaveOut, hexLayer, mapArguments, ranking } from "../screening/data.js";
import { bestCells } from "../screening/scene.js";
import { reading, ranking as siteRanking } from "../sites/data.js";
import { siteNotes, sitePins } from "../sites/export.js";
import {
  answered,
  areas,
  currentPlan,
  draft,
  isScreening,
  layers,
  market,
  proven,
} from "../state/data.js";
import { changed, set, state } from "../state/store.js";
import { argsOf } from "../state/view.js";
import { download } from "../ui/download.js";
import { letter, proposedName, roundMoney, storeName } from "../ui/format.js";
import { toast } from "../ui/messages.js";
import { pickPins, planFigures, planNotes } from "./picks.js";

let exporting = false;
export const isExporting = () => exporting;

export async function exportMap() {
  exporting = true;
  changed();
  try {
    const { text } = await send("map", await finalArguments());
    const name = `candy-map-${new Date().toISOString().slice(0, 19).replace(/\D/g, "")}.html`;
    download(name, "text/html", text);
    toast("Map exported");
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    set({ notice: { title: "The map was not exported.", lines: [message] } });
    market.refresh(); // in case it was rebuilt, so that the next try can succeed
  }
  exporting = false;
  changed();
}

/** Figures that are about to be replaced are waited out. */
async function finalArguments() {
  const needed = [market, layers, draft, hexLayer, ranking];
  const drawn = [...needed, proven, areas, reading, siteRanking];
  if (drawn.some(({ busy }) => busy)) toast("The map will be exported once its figures have come");
  await answered(drawn);
  const failed = needed.find(({ error }) => error);
  if (failed) throw failed.error;
  const here = /** @type {Market} */ (market.value);
  const [args, shown] = isScreening() ? cellMap(here) : zoneMap(here, currentPlan());
  const { fitted, longitude, latitude, zoom } = camera;
  const on_screen = {
    build: here.build,
    competitors: state.view.competitors,
    camera: fitted ? null : { longitude, latitude, zoom },
    ...shown,
  };
  return { ...args, on_screen };
}

/** @param {Market} here @param {Plan | null} plan */
function zoneMap(here, plan) {
  const { view } = state;
  const add = view.add.map((store, index) => ({ ...store, name: proposedName(store, index) }));
  const args = { ...argsOf({ ...view, add }), layer: layerOnShow().id, segment: view.segment };
  const shown = {
    letters: add.map((_, index) => letter(index)),
    numbered: plan && pickPins(plan),
    subtitle: plan && `Where to open with ${roundMoney(plan.budget)}`,
    figures: plan && planFigures(plan),
    sites: sitePins(here),
    notes: [...(plan ? planNotes(plan) : []), ...siteNotes()],
    breaks: colouring()?.scale.breaks,
    drive_times: driveTimes(here),
  };
  return [args, shown];
}

/** @param {Market} here */
function driveTimes(here) {
  const found = areas.fresh;
  const drawn = found?.areas.flatMap(({ minutes, outline }) =>
    outline ? { minutes, outline } : [],
  );
  if (!found || !drawn?.length) return null;
  const minutes = drawn.map((area) => area.minutes).join(", ");
  return {
    label: `${minutes} minutes from ${storeName(here, state.view.add, found.store)}`,
    outlines: drawn.flatMap(({ outline }) => ringsOf({ geometry: outline })),
  };
}

/** @param {Market} here */
function cellMap(here) {
  const numbered = bestCells().map((cell, index) => ({
    number: index + 1,
    name: cell.label,
    lon: cell.lon,
    lat: cell.lat,
    detail: `${contentsOf(cell)} · ${cell.h3}`,
    figure: figureOf(cell),
  }));
  const leftOut = state.view.unserved && canLeaveOut();
  const notes = leftOut ? [`The list leaves out ${servedCells(here)}.`] : [];
  return [mapArguments(), { numbered, notes }];
}
