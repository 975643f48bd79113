/** What the user allows to leave this machine. The browser remembers each answer. */

import { call } from "../api/client.js";
import { changed } from "./store.js";

/** @typedef {"streets" | "geocode"} Topic */

/** Null until the user has been asked. @param {Topic} topic */
export function allows(topic) {
  const answer = localStorage.getItem(`candy-${topic}`);
  return answer === null ? null : answer === "on";
}

/** @param {Topic} topic @param {boolean} allowed */
export function allow(topic, allowed) {
  localStorage.setItem(`candy-${topic}`, allowed ? "on" : "off");
  changed();
}

// An answer given in another tab holds here too.
addEventListener("storage", changed);

/**
 * Run an operation that may send addresses to a geocoder. A no given here always holds. A yes is
 * passed on only when the server asks, so that it never overrides a market's own no.
 * @template T
 * @param {string} name @param {object} args @param {AbortSignal} signal
 * @param {(result: T) => boolean} asksConsent whether a result is the server's question
 * @returns {Promise<T>}
 */
export async function callWithConsent(name, args, signal, asksConsent) {
  if (allows("geocode") === false) return call(name, { ...args, geocode: false }, signal);
  const result = await call(name, args, signal);
  const answered = asksConsent(result) && allows("geocode");
  return answered ? call(name, { ...args, geocode: true }, signal) : result;
}
