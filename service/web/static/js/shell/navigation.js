/** Which tab is open. The map shows cells under a screening tab, and zones under the others. */

/** @import { createMarket } from "../market/state.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { ViewState } from "../view/state.js" */
/** @import { Question } from "./questions.js" */
/** @import { createShell } from "./state.js" */
import { batch, computed } from "../preact.js";

/**
 * @param {Question[]} questions
 * @param {ViewState & ReturnType<typeof createShell> & ReturnType<typeof createMarket>} core
 */
export function createNavigation(questions, core) {
  const { layout, arrange, market, isScreening, offers, commit, placing } = core;
  const tabs = questions.flatMap((question) => question.tabs);

  /** @param {Tab} tab */
  const isOffered = ({ map = "zones", needs }) =>
    (map !== "zones" || market.value?.can_plan !== false) && (!needs || offers(needs));
  /** @param {Tab} tab */
  const fitsTheMap = ({ map = "zones" }) =>
    map === "either" || (map === "cells") === isScreening.value;

  /** A link, Back or another market may change the map, and the tab then follows. */
  const tab = computed(() => {
    const usable = tabs.filter((one) => isOffered(one) && fitsTheMap(one));
    const wanted = [layout.value.tab, "stores"].map((id) => usable.find((one) => one.id === id));
    return wanted[0] ?? wanted[1] ?? usable[0];
  });
  const offered = computed(() =>
    questions
      .map((question) => ({ ...question, tabs: question.tabs.filter(isOffered) }))
      .filter((question) => question.tabs.length),
  );
  const question = computed(
    () => offered.value.find((one) => one.tabs.includes(tab.value)) ?? offered.value[0],
  );

  /** @param {string} id */
  function show(id) {
    const wanted = tabs.find((one) => one.id === id);
    const asked = questions.find((one) => wanted && one.tabs.includes(wanted));
    if (!wanted || !asked) return;
    batch(() => {
      if (!fitsTheMap(wanted) && market.value?.can_plan) {
        placing.value = null;
        commit({ screen: wanted.map === "cells" ? "overlay" : null });
      }
      arrange({ tab: id, focus: "normal", last: { ...layout.peek().last, [asked.id]: id } });
    });
  }

  return {
    /** The questions that this market and this server can answer. */
    questions: offered,
    question,
    tab,
    show,
    /** Open a question where it was left. @param {Question} asked */
    ask: ({ id, tabs: own }) =>
      show((own.find((one) => one.id === layout.value.last?.[id]) ?? own[0]).id),
    /** Whether this tab is the open one. @param {string} id */
    shows: (id) => tab.value.id === id,
  };
}
