/** The page is arranged by the user's questions. Each has a few tabs, of which one is open. */

/** @import { Tab } from "../ui/tabs.js" */
import { assumptionsTab } from "../assumptions/tab.js";
import { fitTab } from "../fit/tab.js";
import { forecastTab } from "../forecast/tab.js";
import { planTab } from "../plan/tab.js";
import { areasTab } from "../screening/areas.js";
import { validationTab } from "../screening/validation.js";
import { sitesTab } from "../sites/tab.js";
import { storesTab } from "../stores/tab.js";
import { supplyTab } from "../supply/tab.js";
import { demandTab } from "../zones/tab.js";

/** @typedef {{id: string, label: string, asks: string, tabs: Tab[]}} Question */

/** @type {Question[]} */
export const QUESTIONS = [
  {
    id: "demand",
    label: "Demand",
    asks: "Where is the demand?",
    tabs: [demandTab, areasTab, validationTab],
  },
  {
    id: "stores",
    label: "Stores",
    asks: "What do our stores capture?",
    tabs: [storesTab],
  },
  {
    id: "plan",
    label: "Plan",
    asks: "Where should we open or close?",
    tabs: [planTab, sitesTab],
  },
  {
    id: "supply",
    label: "Supply",
    asks: "What should suppliers expect?",
    tabs: [forecastTab, supplyTab],
  },
  {
    id: "trust",
    label: "Trust",
    asks: "How far can I trust this?",
    tabs: [fitTab, assumptionsTab],
  },
];
