/** Light or dark: the system's choice, until the user makes one. */

import { changed } from "../state/store.js";

const KEY = "candy-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

export const isDark = () => (localStorage.getItem(KEY) ?? (system.matches && "dark")) === "dark";

export function followTheme() {
  system.addEventListener("change", apply);
  apply();
}

export function toggleTheme() {
  const dark = !isDark();
  if (dark === system.matches) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, dark ? "dark" : "light");
  apply();
}

function apply() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  changed();
}
