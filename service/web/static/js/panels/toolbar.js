/** The top row: the scenario in a few words, and what can be done with the whole of it. */

/** @import { Market, Note } from "../api/types.js" */
/** @import { IconName } from "../ui/icons.js" */
import { currentRanking, rankingCall } from "../screening/data.js";
import { viewChoice } from "../screening/layers.js";
import { isScreening, market, outcome } from "../state/data.js";
import { changedAssumptions, reset } from "../state/edits.js";
import { linkOf } from "../state/link.js";
import { arrange, state } from "../state/store.js";
import { argsOf, BASELINE, same, workOf } from "../state/view.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { copy, showDialog } from "../ui/messages.js";
import { isDark, toggleTheme } from "../ui/theme.js";
import { exportMap, isExporting } from "./map-export.js";
import { scenariosDialog } from "./scenarios.js";

export function toolbar() {
  const { view, layout } = state;
  const untouched = same(workOf(view), workOf({ ...view, ...BASELINE }));
  const folded = layout.focus === "map";
  const off = !view.market;
  return [
    h("h1", {}, h("img", { src: "/static/icon.svg", alt: "" }), "Candy Engine"),
    h(
      "div.scenario",
      {},
      market.value && [viewChoice(market.value), !isScreening() && summary(market.value)],
      notesButton(),
    ),
    h(
      "div.tools",
      {},
      action(
        "bookmark",
        "Scenarios",
        scenariosDialog,
        !market.value || isScreening(),
        "Save, open and compare",
      ),
      action("reset", "Reset", reset, untouched, "Reset to the baseline. Undo brings it back"),
      action("link", "Copy link", () => copy(linkOf(state.view), "Link"), off),
      action("code", "Copy for assistant", copyArguments, off, "Copy as tool arguments"),
      action(
        "download",
        "Export map",
        exportMap,
        !market.value || isExporting(),
        "Export the map as one HTML file",
      ),
      h("span.divider"),
      action("panels", folded ? "Show panels" : "Hide panels", () =>
        arrange({ focus: folded ? "normal" : "map" }),
      ),
      iconButton(
        isDark() ? "sun" : "moon",
        isDark() ? "Use the light theme" : "Use the dark theme",
        toggleTheme,
      ),
    ),
  ];
}

/** @param {IconName} name @param {string} label @param {() => void} act */
function action(name, label, act, off = false, title = label) {
  const look = name === "code" || name === "panels" ? "quiet lesser" : "quiet";
  return button([icon(name), h("span.wide-only", {}, label)], act, { class: look, off, title });
}

/** @param {Market} here */
function summary(here) {
  const { add, remove, scales } = state.view;
  const assumed = changedAssumptions(here).length;
  const parts = [
    add.length > 0 && counted(add.length, "new store"),
    remove.length > 0 && `${remove.length} closed`,
    scales.length > 0 && counted(scales.length, "capacity change"),
    assumed > 0 && `${counted(assumed, "assumption")} changed`,
  ].filter(Boolean);
  const text = parts.join(", ") || "Baseline";
  return h(
    "p.summary",
    { id: "summary", class: parts.length ? "changed" : null, title: text },
    text,
  );
}

function notesButton() {
  const result = isScreening() ? currentRanking() : outcome.value;
  if (!result) return null;
  const example = result.caveats.some(({ code }) => code.startsWith("example_"));
  const notes = result.caveats.length ? counted(result.caveats.length, "caveat") : "Sources";
  /** @param {string} title @param {Note[]} list */
  const section = (title, list) =>
    list.length > 0 && [
      h("h3", {}, title),
      h(
        "ul",
        {},
        list.map(({ message }) => h("li", {}, message)),
      ),
    ];
  const open = () =>
    showDialog("About these figures", [
      section("Caveats", result.caveats),
      section("Sources", result.sources),
      section("Checks that hold", result.checks),
    ]);
  const label = [icon("info"), example ? `Example data, ${notes}` : notes];
  return button(label, open, { class: "quiet faint" });
}

function copyArguments() {
  const args = isScreening() ? rankingCall()[1] : argsOf(state.view);
  return copy(JSON.stringify(args, null, 2), "Tool arguments");
}
