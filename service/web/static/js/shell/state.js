/** How the page is arranged and coloured, and the messages that lie over it. */

/** @import { Children } from "../preact.js" */
import { computed, effect, signal } from "../preact.js";
import { mediaSignal, sessionSignal } from "../ui/browser.js";

const TOAST_MS = 4000;
const THEME = "candy-theme";

/**
 * How this tab is arranged. It survives a reload, but is no part of a link.
 * @typedef {object} Layout
 * @property {string} tab the one that was last opened
 * @property {Record<string, string>} last each question's last tab
 * @property {"normal" | "map"} focus what fills the window
 */

/** @typedef {{title: string, lines?: string[]}} Notice */
/**
 * @typedef {object} DialogContent
 * @property {string} title
 * @property {Children} body
 * @property {"wide" | "page"} [size] a page fills most of the window
 * @property {() => void} [onClose]
 */

export function createShell() {
  const layout = sessionSignal(
    "candy-layout",
    /** @type {Layout} */ ({ tab: "stores", last: {}, focus: "normal" }),
  );
  /** A brief word that an action is done. It is an object, so that a repeat stays its full time. */
  const toast = signal(/** @type {{text: string} | null} */ (null));
  effect(() => {
    if (!toast.value) return;
    const timer = setTimeout(() => {
      toast.value = null;
    }, TOAST_MS);
    return () => clearTimeout(timer);
  });
  return {
    layout,
    /** @param {Partial<Layout>} changes */
    arrange(changes) {
      layout.value = { ...layout.peek(), ...changes };
    },
    notice: signal(/** @type {Notice | null} */ (null)),
    dialog: signal(/** @type {DialogContent | null} */ (null)),
    toast,
    ...createTheme(),
  };
}

/** Light or dark: the system's choice, until the user makes one. */
function createTheme() {
  const system = mediaSignal("(prefers-color-scheme: dark)");
  const chosen = signal(localStorage.getItem(THEME));
  const dark = computed(() => (chosen.value ? chosen.value === "dark" : system.value));
  effect(() => {
    document.documentElement.style.colorScheme = dark.value ? "dark" : "light";
  });
  function toggleTheme() {
    const other = dark.value ? "light" : "dark";
    chosen.value = dark.value === system.value ? other : null;
    if (chosen.value) localStorage.setItem(THEME, chosen.value);
    else localStorage.removeItem(THEME);
  }
  return { dark, toggleTheme };
}
