/** Preact, its signals, and `html`: a template in which a value is only ever text, never markup. */

import htm from "/static/vendor/htm.mjs";
import { h } from "/static/vendor/preact.mjs";

export { useContext, useLayoutEffect, useMemo, useRef } from "/static/vendor/hooks.mjs";
export { createContext, render } from "/static/vendor/preact.mjs";
export { batch, computed, effect, signal, useSignal } from "/static/vendor/signals.mjs";

export const html = htm.bind(h);

/** @typedef {import("preact").ComponentChildren} Children */
/** @template T @typedef {import("@preact/signals").Signal<T>} Signal */
/** @template T @typedef {import("@preact/signals").ReadonlySignal<T>} ReadonlySignal */
