/** The one dialog, and the brief word that an action is done. */

/** @import { Child } from "./dom.js" */
import { changed } from "../state/store.js";
import { iconButton } from "./controls.js";
import { byId, h, render } from "./dom.js";

const TOAST_MS = 4000;
let timer = 0;

export const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));

/** @type {{title: string, body: Child | (() => Child)} | null} */
let shown = null;

dialog.addEventListener("close", changed);

/** @param {string} title */
export const isShowing = (title) => dialog.open && shown?.title === title;

/** @param {string} title @param {Child | (() => Child)} body a function follows the state */
export function showDialog(title, body, { wide = false } = {}) {
  shown = { title, body };
  dialog.classList.toggle("wide", wide);
  render(dialog, []);
  fill(shown);
  dialog.showModal();
  changed();
}

export function drawDialog() {
  if (dialog.open && typeof shown?.body === "function") fill(shown);
}

/** @param {NonNullable<typeof shown>} content */
function fill({ title, body }) {
  render(dialog, [
    h(
      "div.dialog-head",
      {},
      h("h2", { id: "dialog-title" }, title),
      iconButton("close", "Close", () => dialog.close()),
    ),
    h("div.dialog-body", {}, typeof body === "function" ? body() : body),
  ]);
}

/** @param {string} text */
export function toast(text) {
  clearTimeout(timer);
  render(byId("toast"), h("p", {}, text));
  timer = setTimeout(() => render(byId("toast"), []), TOAST_MS);
}

/** @param {string} text @param {string} what its name, to start a sentence */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${what} copied`);
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    const props = { readonly: true, autofocus: true, rows: 8, "aria-label": what, value: text };
    showDialog(what, [
      h("p", {}, "This browser did not allow copying. Copy it from here."),
      h("textarea", { ...props, onfocus: (event) => event.target.select() }),
    ]);
  }
}
