/** Plain messages when something went wrong. */

/** @import { ApiError } from "../api/client.js" */
/** @import { Notice } from "../state/store.js" */
/** @import { Child } from "../ui/dom.js" */
import { errors, market, retry } from "../state/data.js";
import { set, state, undo } from "../state/store.js";
import { addedIds } from "../state/view.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { letter } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { tokenDialog } from "./token.js";

const KEPT = "Your scenario is kept in this page and in its link.";

export function notices() {
  // One cause fails many requests, and a drag passes over places where no store can be.
  const causes = new Map(errors().map((error) => [error.message, error]));
  const shown = [...causes.values()].filter(({ kind }) => kind !== "input" || !state.passing);
  const dismiss = iconButton("close", "Dismiss", () => set({ notice: null }));
  return [shown.map(failure), state.notice && notice(state.notice, dismiss)];
}

/** @param {ApiError} error */
function failure({ kind, message }) {
  if (kind === "token") return notice({ title: message }, button("Enter token", tokenDialog));
  if (kind === "input") {
    const title = market.error ? "This market cannot be shown." : "This cannot be worked out.";
    const ids = market.value ? addedIds(market.value, state.view.add) : [];
    const named = message.replace(
      /'(new-\d+)'/g,
      (quoted, id) => letter(ids.indexOf(id)) || quoted,
    );
    return notice({ title, lines: [named] }, [
      market.error && button("Retry", retry),
      state.undos.length > 0 && button("Undo", undo),
    ]);
  }
  const line = kind === "server" ? KEPT : `${KEPT} Trying again…`;
  return notice({ title: message, lines: [line] }, button("Retry", retry));
}

/** @param {Notice} notice @param {Child} action */
function notice({ title, lines = [] }, action) {
  const text = [h("strong", {}, title), lines.map((line) => h("p", {}, line))];
  const props = { key: title, role: "alert" };
  // A long list scrolls, and keys must be able to scroll it.
  const body = h("div", { tabindex: lines.length > 3 ? 0 : null }, text);
  return h("div.notice", props, icon("warning"), body, action);
}
