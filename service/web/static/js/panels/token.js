/** Asks for the server's token when it refuses a request for want of one. */

import { hasToken, setToken } from "../api/client.js";
import { errors, retry } from "../state/data.js";
import { field } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { dialog, showDialog } from "../ui/messages.js";

/** Refusals that were already put to the user, who may have closed the dialog. */
const asked = new WeakSet();

export function askForToken() {
  const refusals = errors().filter((error) => error.kind === "token" && !asked.has(error));
  for (const refusal of refusals) asked.add(refusal);
  if (refusals.length && !dialog.open) tokenDialog();
}

export function tokenDialog() {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  function onsubmit(event) {
    event.preventDefault();
    setToken(String(new FormData(event.target).get("token")).trim());
    dialog.close();
    retry();
  }
  const why = hasToken() ? "That token was refused." : "This server needs an access token.";
  // A header can hold nothing else.
  const plain = { pattern: "[ -~]+", title: "Letters, digits and punctuation" };
  const input = { name: "token", type: "password", required: true, autofocus: true, ...plain };
  showDialog(
    "Access token",
    h(
      "form.stack",
      { onsubmit },
      h("p", {}, `${why} Ask whoever runs it for the value of CANDY_TOKEN.`),
      field("Token", h("input", input)),
      h("button.button.primary", { type: "submit" }, "Continue"),
    ),
  );
}
