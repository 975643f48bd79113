/** The steps from a new market to a first plan. What each lacks is read from the market itself. */

/** @import { Core } from "../app.js" */
/** @import { createImporting } from "../importing/state.js" */
import { batch, computed, effect, signal } from "../preact.js";
import { focusSoon } from "../ui/browser.js";

export const STEPS = /** @type {const} */ (["stores", "competitors", "costs", "fit", "plan"]);
/** @typedef {(typeof STEPS)[number]} Step */

const COSTS = /^(trade\.margin|formats\..+\.(cost|running_cost|rent))$/;

/** @param {Core} core @param {ReturnType<typeof createImporting>} importing */
export function createSetup(core, importing) {
  const { feeds, view, market, markets, offers, shows, show, arrange } = core;
  const isOpen = computed(() => STEPS.some((step) => shows(`setup-${step}`)));
  /** An example is complete as it is. */
  const applies = computed(
    () =>
      Boolean(market.value?.can_plan) &&
      offers("set_market") &&
      (isOpen.value || !markets.value?.examples.includes(view.value.market)),
  );
  const named = () => ({ market: view.value.market });
  const settings = feeds.of("market_settings", () => (applies.value ? named() : null));
  const tables = feeds.of("list_tables", () => (applies.value && isOpen.value ? named() : null));

  /** The settings that a profit rests on, in their groups. */
  const costs = computed(() =>
    (settings.value?.groups ?? [])
      .map((group) => ({ ...group, settings: group.settings.filter(({ key }) => COSTS.test(key)) }))
      .filter((group) => group.settings.length),
  );

  /** In a few words, what each step lacks; null if it is done. */
  const missing = computed(() => {
    const now = market.value;
    const figures = costs.value.flatMap((group) => group.settings);
    const areExamples = figures.length > 0 && !figures.some(({ origin }) => origin === "own");
    const noSales = now?.stores_with_sales ? null : "Your stores have no sales";
    const isStale = now?.caveats.some(({ code }) => code === "stale_fit");
    const outdated = isStale ? "The data has changed since the fit" : null;
    return /** @type {Record<Step, string | null>} */ ({
      stores: now?.stores.length ? noSales : "There are no stores",
      competitors: now?.competitors.length ? null : "There are no competitors",
      costs: !now?.margin ? "There is no margin" : areExamples ? "The costs are examples" : null,
      fit: now?.has_fit ? outdated : "The model is not fitted to your sales",
      plan: view.value.budget === null ? "There is no plan yet" : null,
    });
  });
  /** The steps that something is missing from. A fit cannot be made up for until there are sales. */
  const todo = computed(() =>
    STEPS.filter(
      (step) =>
        missing.value[step] &&
        step !== "plan" &&
        (step !== "fit" || market.value?.stores_with_sales),
    ),
  );

  /** @param {Step} step */
  function go(step) {
    show(`setup-${step}`);
    focusSoon("#step-title");
  }
  const resuming = signal(false);
  // The files that came with the store list are taken first, and may complete a step.
  effect(() => {
    if (!resuming.value || importing.queue.value.length) return;
    if (market.fresh?.market !== view.value.market || !settings.fresh) return;
    resuming.value = false;
    if (shows("setup-stores")) go(todo.value[0] ?? "plan");
  });

  /** What is typed in the steps' boxes, by key, until it is saved. */
  const typed = signal(/** @type {Record<string, string>} */ ({}));
  const saving = core.writing();
  computed(() => view.value.market).subscribe(() => {
    typed.value = {};
  });
  core.tab.subscribe(() => saving.forgetError());

  return {
    isOpen,
    applies,
    settings,
    tables,
    costs,
    missing,
    todo,
    typed,
    saving,
    go,
    /** Open the first step that lacks something, once that is known. */
    resume: () =>
      batch(() => {
        arrange({ tab: "setup-stores", focus: "normal" });
        resuming.value = true;
      }),
  };
}
