/** Wires the state to the server, the address bar, the map and the panels. */

/** @import { Tab } from "./ui/controls.js" */
import { createMap } from "./map/map.js";
import { assumptionsTab } from "./panels/assumptions.js";
import { explore } from "./panels/explore.js";
import { forecastTab } from "./panels/forecast.js";
import { notices } from "./panels/notices.js";
import { outcomeStrip } from "./panels/outcome.js";
import { planTab } from "./panels/plan.js";
import { storesTab, undoButtons } from "./panels/stores.js";
import { supplyTab } from "./panels/supply.js";
import { allTables, tablesButton } from "./panels/tables.js";
import { askForToken } from "./panels/token.js";
import { toolbar } from "./panels/toolbar.js";
import { followAreas } from "./panels/trade-areas.js";
import { areasTab } from "./screening/areas.js";
import { agreementTab, trustStrip, validationTab } from "./screening/verdicts.js";
import { followDrops } from "./sites/data.js";
import { fitTab } from "./sites/fit.js";
import { sitesTab } from "./sites/panel.js";
import { followAddress } from "./state/address.js";
import { followState, isBusy, isScreening, market } from "./state/data.js";
import { arrange, redo, set, state, undo, watch } from "./state/store.js";
import { tabs } from "./ui/controls.js";
import { byId, render } from "./ui/dom.js";
import { drawDialog } from "./ui/messages.js";
import { ignoreRepeats } from "./ui/repeats.js";
import { followTheme } from "./ui/theme.js";

/** @type {Tab[]} */
const SIDE = [storesTab, planTab, sitesTab];
/** @type {Tab[]} */
const TRAY = [supplyTab, forecastTab, assumptionsTab, fitTab];
/** @type {Tab[]} */
const TRIALS = [validationTab, agreementTab];

function draw() {
  const { side, tray } = state.layout;
  const screening = isScreening();
  const focus = screening && state.layout.focus === "tables" ? "normal" : state.layout.focus;
  document.title = market.value ? `${market.value.title} · Candy Engine` : "Candy Engine";
  document.body.dataset.focus = focus;
  render(byId("toolbar"), toolbar());
  render(byId("outcome"), screening ? trustStrip() : outcomeStrip());
  render(byId("notices"), notices());
  render(byId("explore"), explore());
  render(
    byId("side"),
    screening
      ? tabs("Screening", [areasTab], side, () => {}, undoButtons())
      : tabs("Stores and planning", SIDE, side, (id) => arrange({ side: id }), undoButtons()),
  );
  render(
    byId("tray"),
    focus === "tables"
      ? allTables()
      : tabs(
          "Details",
          screening ? TRIALS : TRAY,
          tray,
          (id) => arrange({ tray: id }),
          !screening && tablesButton(),
        ),
  );
  drawDialog();
  byId("main").ariaBusy = String(isBusy());
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape" && state.placing) set({ placing: null });
  // In a text box, these keys undo the typing.
  const typing = /** @type {Element} */ (event.target).matches("[type=text], [type=number]");
  const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  if (typing || state.passing || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)();
}

ignoreRepeats();
followTheme();
followAddress();
followState();
followDrops();
watch(draw);
watch(askForToken);
watch(createMap());
watch(followAreas);
addEventListener("keydown", shortcut);
addEventListener("resize", draw);
