/** Reports and workbooks. The server makes them from the arguments of what is on screen. */

/** @import { Name } from "../api/types.js" */
/** @import { Core } from "../app.js" */
import { Action } from "../api/action.js";
import { followAs } from "../api/client.js";
import { signal } from "../preact.js";
import { download } from "../ui/download.js";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/**
 * What a tab can print, or save as a workbook.
 * @typedef {object} Printable
 * @property {string} title such as "Plan pack"
 * @property {Name} operation
 * @property {object | null} args null while there is nothing on screen to print
 */

/** @param {Core} core */
export function createExports({ view, notice }) {
  const [printing, saving] = [new Action(), new Action()];
  /** The report in the preview, as HTML. */
  const page = signal(/** @type {string | null} */ (null));

  /** @param {{title: string}} printable @param {string} ending */
  const fileName = ({ title }, ending) =>
    `${view.value.market}-${title.toLowerCase().replaceAll(" ", "-")}.${ending}`;

  return {
    printing,
    saving,
    page,
    fileName,
    /** @param {Printable} printable */
    async print({ operation, args }) {
      page.value = null;
      page.value = await printing.perform((signal, tell) =>
        followAs("report", operation, args, tell, signal),
      );
    },
    stop: () => printing.cancel(),
    /** @param {Printable} printable */
    async saveWorkbook(printable) {
      const name = fileName(printable, "xlsx");
      const base64 = await saving.perform((signal, tell) =>
        followAs("workbook", printable.operation, printable.args, tell, signal),
      );
      if (base64 !== null) {
        download(name, XLSX, await (await fetch(`data:;base64,${base64}`)).blob());
      } else if (saving.error && saving.error.kind !== "cancelled") {
        notice.value = { title: "The workbook was not written.", lines: [saving.error.message] };
      }
    },
  };
}
