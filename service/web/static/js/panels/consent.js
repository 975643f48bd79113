/** The questions that come before anything leaves this machine, and the switches that change them. */

import { allow, allows } from "../state/consent.js";
import { button, checkbox } from "../ui/controls.js";
import { focusSoon, h } from "../ui/dom.js";

/** It lies over a corner of the map, which is whole without streets. */
export function streetsQuestion() {
  if (allows("streets") !== null || !navigator.onLine) return null;
  /** @param {boolean} allowed */
  const answer = (allowed) => () => {
    allow("streets", allowed);
    focusSoon("#surface");
  };
  return h(
    "div.consent",
    { id: "streets-question", role: "group", "aria-label": "Street map" },
    h("p", {}, "Add streets? OpenFreeMap would see which area you look at."),
    button("Add streets", answer(true), { class: "small" }),
    button("No thanks", answer(false), { class: "small" }),
  );
}

/** @param {string} message what would be sent, and to whom @param {() => void} [answered] */
export function geocoderQuestion(message, answered) {
  /** @param {boolean} allowed */
  const answer = (allowed) => () => {
    allow("geocode", allowed);
    answered?.();
  };
  return h(
    "div.stack.account",
    {},
    h("p", { role: "alert" }, message),
    h(
      "div.answers",
      {},
      button("Send addresses", answer(true)),
      button("Do not send", answer(false)),
    ),
    h("p.hint", {}, "This browser remembers your answer. “Look up addresses” changes it."),
  );
}

/** Until the page has had to ask about addresses, it has no answer to show. */
export function consentSwitches() {
  const geocode = allows("geocode");
  return [
    checkbox("Streets, when online", allows("streets") === true, (on) => allow("streets", on)),
    geocode !== null && checkbox("Look up addresses", geocode, (on) => allow("geocode", on)),
  ];
}
