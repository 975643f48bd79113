/** The page is arranged by the user's questions. Each has a few tabs, of which one is open. */

/** @import { Tab } from "../ui/tabs.js" */
import { assumptionsTab } from "../assumptions/tab.js";
import { backtestTab } from "../backtest/tab.js";
import { customersTab } from "../customers/tab.js";
import { historyTab } from "../data/history.js";
import { settingsTab } from "../data/settings.js";
import { tablesTab } from "../data/tables.js";
import { fitTab } from "../fit/tab.js";
import { forecastTab } from "../forecast/tab.js";
import { ordersTab } from "../orders/tab.js";
import { performanceTab } from "../performance/tab.js";
import { planTab } from "../plan/tab.js";
import { areasTab } from "../screening/areas.js";
import { validationTab } from "../screening/validation.js";
import { sitesTab } from "../sites/tab.js";
import { setupQuestion } from "../start/question.js";
import { storesTab } from "../stores/tab.js";
import { supplyTab } from "../supply/tab.js";
import { whitespaceTab } from "../whitespace/tab.js";
import { demandTab } from "../zones/tab.js";

/**
 * @typedef {{id: string, label: string, asks: string, tabs: Tab[], unlisted?: boolean}} Question
 * An `unlisted` one has a button of its own.
 */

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
    tabs: [storesTab, performanceTab, customersTab],
  },
  {
    id: "plan",
    label: "Plan",
    asks: "Where should we open or close?",
    tabs: [planTab, sitesTab, whitespaceTab],
  },
  {
    id: "supply",
    label: "Supply",
    asks: "What should suppliers expect?",
    tabs: [forecastTab, ordersTab, supplyTab],
  },
  {
    id: "trust",
    label: "Trust",
    asks: "How far can I trust this?",
    tabs: [fitTab, backtestTab, assumptionsTab],
  },
  {
    id: "data",
    label: "Data",
    asks: "What is this built on?",
    tabs: [tablesTab, settingsTab, historyTab],
  },
  setupQuestion,
];
