/** All the page's state. Each feature makes its own part from the core, which they share. */

import { createFeeds } from "./api/feeds.js";
import { createBacktest } from "./backtest/state.js";
import { createCustomers } from "./customers/state.js";
import { createData } from "./data/state.js";
import { createExports } from "./export/state.js";
import { createFit } from "./fit/state.js";
import { createForecast } from "./forecast/state.js";
import { createImporting } from "./importing/state.js";
import { createMap } from "./map/state.js";
import { createMarket } from "./market/state.js";
import { createOrders } from "./orders/state.js";
import { createPlan } from "./plan/state.js";
import { createScenarios } from "./scenarios/state.js";
import { createScreening } from "./screening/state.js";
import { createSearch } from "./search/state.js";
import { createConsent } from "./shell/consent.js";
import { createNavigation } from "./shell/navigation.js";
import { QUESTIONS } from "./shell/questions.js";
import { createShell } from "./shell/state.js";
import { createSites } from "./sites/state.js";
import { createSetup } from "./start/setup.js";
import { createStart } from "./start/state.js";
import { createRivals } from "./stores/rivals.js";
import { createStores } from "./stores/state.js";
import { createSupply } from "./supply/state.js";
import { followAddress } from "./view/address.js";
import { createViewState } from "./view/state.js";
import { createWhitespace } from "./whitespace/state.js";
import { createRings } from "./zones/rings.js";
import { createZones } from "./zones/state.js";

/** @typedef {ReturnType<typeof createCore>} Core */
/** @typedef {ReturnType<typeof createApp>} App */

function createCore() {
  const [viewState, feeds] = [createViewState(), createFeeds()];
  const base = { ...viewState, ...createShell(), ...createMarket(viewState, feeds) };
  return { ...base, ...createNavigation(QUESTIONS, base), feeds, consent: createConsent() };
}

export function createApp() {
  const core = createCore();
  followAddress(core);
  const screening = createScreening(core);
  const map = createMap(core, screening.cells);
  const [zones, forecast] = [createZones(core), createForecast(core)];
  const features = {
    screening,
    map,
    zones,
    rings: createRings(core, zones),
    customers: createCustomers(core),
    backtest: createBacktest(core),
    orders: createOrders(core, forecast),
    stores: createStores(core, map.camera),
    supply: createSupply(core),
    forecast,
    plan: createPlan(core),
    rivals: createRivals(core),
    sites: createSites(core),
    fit: createFit(core),
    data: createData(core),
    exports: createExports(core),
    search: createSearch(core, map.camera),
  };
  const scenarios = createScenarios(core, features.plan);
  const importing = createImporting(core, features.sites);
  const setup = createSetup(core, importing);
  const start = createStart(core, importing, setup);
  const whitespace = createWhitespace(core, features.plan);
  core.feeds.start(core);
  return { ...core, ...features, importing, setup, start, scenarios, whitespace };
}
