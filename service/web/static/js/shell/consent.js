/** What the user allows to leave this machine: the answers, the questions and their switches. */

import { useApp } from "../context.js";
import { html, signal } from "../preact.js";
import { focusSoon } from "../ui/browser.js";
import { Button, Checkbox } from "../ui/controls.js";

/** @typedef {"streets" | "geocode"} Topic */

export function createConsent() {
  /** The browser remembers each answer. It is null until the user is asked. @param {Topic} topic */
  function stored(topic) {
    const answer = localStorage.getItem(`candy-${topic}`);
    return answer === null ? null : answer === "on";
  }
  const readAll = () => ({ streets: stored("streets"), geocode: stored("geocode") });
  const answers = signal(readAll());
  function update() {
    answers.value = readAll();
  }
  // An answer given in another tab holds here too.
  addEventListener("storage", update);
  return {
    /** @param {Topic} topic */
    allows: (topic) => answers.value[topic],
    /** @param {Topic} topic @param {boolean} allowed */
    allow(topic, allowed) {
      localStorage.setItem(`candy-${topic}`, allowed ? "on" : "off");
      update();
    },
    /**
     * Run an operation that may send addresses to a geocoder. A no given here always holds. A yes
     * is passed on only when the server asks, so that it never overrides a market's own no.
     * @template T
     * @param {(consent: {geocode?: boolean}) => Promise<T>} run
     * @param {(result: T) => boolean} asksConsent whether a result is the server's question
     */
    async withGeocoder(run, asksConsent) {
      if (stored("geocode") === false) return run({ geocode: false });
      const result = await run({});
      return asksConsent(result) && stored("geocode") ? run({ geocode: true }) : result;
    },
  };
}

/** It lies over a corner of the map, which is complete without streets. */
export function StreetsQuestion() {
  const { consent, map } = useApp();
  if (consent.allows("streets") !== null || !map.online.value) return null;
  /** @param {boolean} allowed */
  const answer = (allowed) => () => {
    consent.allow("streets", allowed);
    focusSoon("#surface");
  };
  return html`<div class="consent sheet wrapping" id="streets-question" role="group"
    aria-label="Street map">
    <p>Add streets? OpenFreeMap would see which area you look at.</p>
    <${Button} class="small" onClick=${answer(true)}>Add streets<//>
    <${Button} class="small" onClick=${answer(false)}>No thanks<//>
  </div>`;
}

/**
 * @param {{message: string, onAnswer?: () => void}} props `message` says what would be sent, and to whom
 */
export function GeocoderQuestion({ message, onAnswer }) {
  const { consent } = useApp();
  /** @param {boolean} allowed */
  const answer = (allowed) => () => {
    consent.allow("geocode", allowed);
    onAnswer?.();
  };
  return html`<div class="stack account">
    <p role="alert">${message}</p>
    <div class="wrapping">
      <${Button} onClick=${answer(true)}>Send addresses<//>
      <${Button} onClick=${answer(false)}>Do not send<//>
    </div>
    <p class="hint">This browser remembers your answer. “Look up addresses” changes it.</p>
  </div>`;
}

/** Until the page has had to ask about addresses, it has no answer to show. */
export function ConsentSwitches() {
  const { allows, allow } = useApp().consent;
  /** @param {Topic} topic @param {string} label */
  const toggle = (topic, label) =>
    html`<${Checkbox} checked=${allows(topic) === true} onToggle=${allow.bind(null, topic)}>
      ${label}
    <//>`;
  return [
    toggle("streets", "Streets, when online"),
    allows("geocode") !== null && toggle("geocode", "Look up addresses"),
  ];
}
