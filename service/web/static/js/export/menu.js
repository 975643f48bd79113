/** "Export": the open tab on paper or as a workbook, and the map as a file. */

/** @import { Printable } from "./state.js" */
import { useApp } from "../context.js";
import { html, useRef, useSignal } from "../preact.js";
import { Button } from "../ui/controls.js";
import { download } from "../ui/download.js";
import { Menu } from "../ui/menu.js";
import { Progress } from "../ui/progress.js";
import { exportMap } from "./map.js";
import { exportPicture } from "./picture.js";

export function ExportMenu() {
  const app = useApp();
  const { market, tab } = app;
  const exporting = useSignal(false);
  /** @param {typeof exportMap} write */
  const saving = (write) => async () => {
    exporting.value = true;
    await write(app);
    exporting.value = false;
  };
  const printables = (market.value && tab.value.printables?.(app)) || [];
  return html`<${Menu} id="export-menu" label="Export" icon="download">
    ${printables.map(
      (one) =>
        one &&
        html`<${PrintButton} printable=${one} class="quiet" />
          <${WorkbookButton} printable=${one} class="quiet" />`,
    )}
    <${Button} class="quiet" icon="picture" title="What is on screen, as a PNG for a slide"
      off=${!market.value || exporting.value} onClick=${saving(exportPicture)}>Map as a picture<//>
    <${Button} class="quiet" icon="link" title="One file that opens offline, to pan and zoom in"
      off=${!market.value || exporting.value} onClick=${saving(exportMap)}>Map as a web page<//>
  <//>`;
}

/** @param {{printable: Printable, class?: string, children?: string}} props */
export function PrintButton({ printable, children, ...rest }) {
  const { exports, dialog } = useApp();
  function open() {
    exports.print(printable);
    const body = html`<${Preview} printable=${printable} />`;
    dialog.value = { title: printable.title, body, size: "page", onClose: exports.stop };
  }
  return html`<${Button} icon="print" off=${!printable.args} onClick=${open} ...${rest}>
    ${children ?? `Print the ${printable.title.toLowerCase()}`}
  <//>`;
}

/** @param {{printable: Printable, class?: string, children?: string}} props */
export function WorkbookButton({ printable, children, ...rest }) {
  const { exports } = useApp();
  return html`<${Button} icon="table" off=${!printable.args || exports.saving.busy}
    onClick=${() => exports.saveWorkbook(printable)} ...${rest}>
    ${children ?? `${printable.title} in Excel`}
  <//>`;
}

/** It stays in sight whichever tab is opened meanwhile. */
export function WorkbookProgress() {
  const { saving } = useApp().exports;
  return (
    saving.busy &&
    html`<div class="sheet raised"><${Progress} of=${saving}>Writing the workbook…<//></div>`
  );
}

/** The report has no scripts, and its frame would run none. @param {{printable: Printable}} props */
function Preview({ printable }) {
  const { printing, page, fileName } = useApp().exports;
  const frame = useRef(/** @type {HTMLIFrameElement | null} */ (null));
  const text = page.value;
  if (text === null) return html`<${Progress} of=${printing}>Laying out the pages…<//>`;
  return html`
    <div class="wrapping inline">
      <${Button} class="primary" icon="print" onClick=${() => frame.current?.contentWindow?.print()}>
        Print, or save as PDF
      <//>
      <${Button} icon="download"
        onClick=${() => download(fileName(printable, "html"), "text/html", text)}>
        Save as a web page
      <//>
      <${WorkbookButton} printable=${printable} />
      <${WorkbookProgress} />
    </div>
    <iframe ref=${frame} id="preview" title=${printable.title} srcdoc=${text}
      sandbox="allow-same-origin allow-modals" />`;
}
