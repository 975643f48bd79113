/** What components need from the browser: the focus, scrolling, sizes and events. */

import { signal, useLayoutEffect, useSignal } from "../preact.js";

/**
 * Preact draws in a microtask, which an event's changes have queued by now.
 * @param {() => void} act
 */
const afterDrawing = (act) => queueMicrotask(() => queueMicrotask(act));

/** @param {string} selector @returns {HTMLElement | null} */
const find = (selector) => document.querySelector(selector);

/** Move the focus once the pending changes are drawn. @param {string} selector */
export const focusSoon = (selector) => afterDrawing(() => find(selector)?.focus());

/** Likewise, bring an element into sight. @param {string} selector */
export const scrollSoon = (selector) =>
  afterDrawing(() => find(selector)?.scrollIntoView({ block: "nearest" }));

/**
 * The inner size of the element with this id, which must outlive the component.
 * @param {string} id
 */
export function useSizeOf(id) {
  const size = useSignal({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (document.getElementById(id));
    const measure = () => {
      size.value = { width: element.clientWidth, height: element.clientHeight };
    };
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, [id]);
  return size.value;
}

/**
 * Listen on the window for as long as the component is shown.
 * @template {keyof WindowEventMap} K
 * @param {K} type @param {(event: WindowEventMap[K]) => void} listener
 */
export function useWindowEvent(type, listener) {
  useLayoutEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  });
}

/** A signal of whether a media query matches. @param {string} query */
export function mediaSignal(query) {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => {
    matches.value = list.matches;
  });
  return matches;
}

/**
 * A signal that survives a reload of this tab.
 * @template T @param {string} key @param {T} initial
 */
export function sessionSignal(key, initial) {
  const kept = signal(
    /** @type {T} */ (JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial),
  );
  kept.subscribe((value) => sessionStorage.setItem(key, JSON.stringify(value)));
  return kept;
}
