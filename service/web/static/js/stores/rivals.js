/** Competitors that open or close in the scenario: chosen on the map, or from a list. */

/** @import { Market } from "../api/types.js" */
/** @import { App, Core } from "../app.js" */
/** @import { Scene } from "../map/panel.js" */
/** @import { InputChange } from "../ui/controls.js" */
import { useApp, useMarket } from "../context.js";
import { nearest } from "../map/geometry.js";
import { Pin } from "../map/pin.js";
import { computed, html, signal, useSignal } from "../preact.js";
import { focusSoon, useWindowEvent } from "../ui/browser.js";
import { Button, Checkbox, Field } from "../ui/controls.js";
import { count, counted } from "../ui/format.js";
import { roundedPoint } from "../view/view.js";

/** A click this many pixels from a competitor still means it. */
const NEAR_PIXELS = 14;
const MOST_LISTED = 100;

/** @param {Core} core */
export function createRivals({ view, commit, tab, placing }) {
  /** What the next click on the map does to a competitor. */
  const picking = signal(/** @type {"open" | "close" | null} */ (null));
  computed(() => `${view.value.market} ${tab.value.id} ${placing.value}`).subscribe(() => {
    picking.value = null;
  });
  return {
    picking,
    /** @param {"open" | "close"} to */
    pick(to) {
      placing.value = null;
      commit({ competitors: true });
      picking.value = to;
      focusSoon("#surface");
    },
    /** @param {string[]} ids of listed competitors @param {boolean} closed */
    setClosed(ids, closed) {
      const [{ remove_competitors, add_competitors }, these] = [view.value, new Set(ids)];
      const others = remove_competitors.filter((id) => !these.has(id));
      if (closed) return commit({ remove_competitors: [...others, ...ids] });
      // A competitor that moves cannot be in both places.
      const added = add_competitors.filter(({ id }) => !id || !these.has(id));
      commit({ remove_competitors: others, add_competitors: added });
    },
  };
}

/** @param {Scene} scene @param {App} app @returns {Scene} */
export function pickingRivals(scene, { rivals, view, commit, map, toast }) {
  const { picking, setClosed } = rivals;
  if (!picking.value) return scene;
  /** @param {number} x @param {number} y */
  function onPoint(x, y) {
    const projection = map.camera.projection.value;
    if (picking.value === "open") {
      commit({
        add_competitors: [...view.value.add_competitors, roundedPoint(projection.pointAt(x, y))],
      });
    } else {
      const shop = nearest(scene.market.competitors, projection, [x, y], NEAR_PIXELS);
      if (!shop) {
        toast.value = { text: "No competitor is there" };
        return;
      }
      setClosed([shop.id], true);
    }
    picking.value = null;
  }
  return { ...scene, onPoint, card: html`<${Prompt} />` };
}

function Prompt() {
  const { rivals, dialog } = useApp();
  function cancel() {
    rivals.picking.value = null;
  }
  function list() {
    cancel();
    dialog.value = { title: "Close competitors", body: html`<${RivalList} />` };
  }
  useWindowEvent("keydown", ({ key }) => key === "Escape" && cancel());
  const closing = rivals.picking.value === "close";
  return html`<p class="prompt sheet raised inline" id="picking">
    ${closing ? "Click the competitor that closes" : "Click the map to place the competitor"}
    ${closing && html`<${Button} class="small" onClick=${list}>Choose from a list<//>`}
    <${Button} class="small" onClick=${cancel}>Cancel<//>
  </p>`;
}

/** The town that a shop is nearest to, which tells a brand's shops apart. @param {Market} market @param {Market["competitors"][number]} shop */
function townOf({ places }, { lon, lat }) {
  const squeeze = Math.cos((lat * Math.PI) / 180);
  let [name, least] = ["", Infinity];
  for (const place of places) {
    const away = Math.hypot((place.lon - lon) * squeeze, place.lat - lat);
    if (away < least) [name, least] = [place.name, away];
  }
  return name && `near ${name}`;
}

function RivalList() {
  const [{ view, rivals }, market, typed] = [useApp(), useMarket(), useSignal("")];
  const wanted = typed.value.trim().toLowerCase();
  const found = market.competitors.filter(({ id, name }) =>
    (name || id).toLowerCase().includes(wanted),
  );
  const closed = new Set(view.value.remove_competitors);
  /** @param {InputChange} event */
  function onInput({ currentTarget }) {
    typed.value = currentTarget.value;
  }
  const boxes = found.slice(0, MOST_LISTED).map(
    (shop) => html`<${Checkbox} key=${shop.id} checked=${closed.has(shop.id)}
      onToggle=${(/** @type {boolean} */ on) => rivals.setClosed([shop.id], on)}>
      ${shop.name || shop.id}<span class="hint">${townOf(market, shop)}</span>
    <//>`,
  );
  const all = found.every(({ id }) => closed.has(id));
  const toggleAll = () =>
    rivals.setClosed(
      found.map(({ id }) => id),
      !all,
    );
  return html`<div class="stack" id="rivals">
    <${Field} label="Find by name">
      <input type="text" autocomplete="off" autofocus value=${typed.value} onInput=${onInput} />
    <//>
    <p class="hint spread" role="status">
      ${counted(found.length, "competitor")}${found.length > MOST_LISTED && `, of which the first ${MOST_LISTED} are listed`}
      ${
        wanted &&
        found.length > 1 &&
        html`<${Button} class="small" onClick=${toggleAll}>${`${all ? "Reopen" : "Close"} all ${count(found.length)}`}<//>`
      }
    </p>
    <div class="ticks" role="group" aria-label="Competitors that close">${boxes}</div>
  </div>`;
}

/** The competitors that open or close, over the listed ones. */
export function CompetitorMarkers() {
  return useApp().outcome.value?.competitors.map((shop) => {
    const [kind, does] = shop.status === "new" ? ["coming", "opens"] : ["gone", "closes"];
    return html`<${Pin} kind="competitor ${kind}" point=${shop} title="${shop.name}: ${does}" />`;
  });
}
