/** How the page is arranged and coloured, and the messages that lie over it. */

/** @import { Children } from "../preact.js" */
import { computed, effect, signal } from "../preact.js";
import { mediaSignal, sessionSignal } from "../ui/browser.js";

const TOAST_MS = 4000;
const THEME = "candy-theme";

/**
 * How this tab is arranged. It survives a reload, but is no part of a link.
 * @typedef {object} Layout
 * @property {string} side the open tab on the right
 * @property {string} tray the open tab along the bottom
 * @property {"normal" | "map" | "tables"} focus what fills the window
 */

/** @typedef {{title: string, lines?: string[]}} Notice */
/** @typedef {{title: string, body: Children, wide?: boolean}} DialogContent */

export function createShell() {
  const layout = sessionSignal(
    "candy-layout",
    /** @type {Layout} */ ({ side: "stores", tray: "supply", focus: "normal" }),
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
    /**
     * Whether this tab of the tray is in sight, alone or among all the tables.
     * @param {string} tab
     */
    trayShows(tab) {
      const { focus, tray } = layout.value;
      return focus === "tables" || (focus === "normal" && tray === tab);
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
