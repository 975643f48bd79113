/** @import { ListedTable } from "./tables.js" */
import { useApp } from "../context.js";
import { openImport } from "../importing/open.js";
import { html } from "../preact.js";
import { Button } from "../ui/controls.js";

/** @param {{table: ListedTable}} props */
export function LoadButtons({ table: { kind, label, loaded, can_append } }) {
  const app = useApp();
  if (!app.offers("import_table")) return null;
  /** @param {string} verb @param {boolean} append */
  const button = (verb, append) =>
    html`<${Button} class="small" icon=${append ? "plus" : "upload"}
      aria-label="${verb} ${append ? "to " : ""}the ${label.toLowerCase()}"
      onClick=${() => openImport(app, { kind, append })}>${verb}<//>`;
  return [loaded && can_append && button("Add", true), button(loaded ? "Replace" : "Load", false)];
}
