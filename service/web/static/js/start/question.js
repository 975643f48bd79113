/** @import { Question } from "../shell/questions.js" */
import { costsStep } from "./costs.js";
import { fitStep } from "./fit.js";
import { planStep } from "./plan.js";
import { competitorsStep, storesStep } from "./tables.js";

/** @type {Question} */
export const setupQuestion = {
  id: "setup",
  label: "Set up",
  asks: "Five steps to a first plan",
  unlisted: true,
  tabs: [storesStep, competitorsStep, costsStep, fitStep, planStep],
};
