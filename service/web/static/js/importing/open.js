/** The ways into the import flow from other features. */

/** @import { App } from "../app.js" */

/**
 * Read a file as one kind of table for the open market. With no `file`, the user picks one, so
 * call it from a click.
 * @param {App} app @param {{kind: string, file?: File, append?: boolean}} wanted
 */
export function openImport({ importing }, { kind, file, append = false }) {
  const take = (/** @type {File[]} */ files) => importing.take(files, { kind, append });
  if (file) take([file]);
  else pickFiles(take, false);
}

/** Let the user pick files of any kind, as if they were dropped. @param {App} app */
export const openFiles = ({ importing }) => pickFiles(importing.take, true);

/** @param {(files: File[]) => void} take @param {boolean} multiple */
function pickFiles(take, multiple) {
  // A browser may forget an input that is not on the page while its picker is open.
  const picker = /** @type {HTMLInputElement} */ (document.getElementById("import-file"));
  picker.multiple = multiple;
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = ""; // so that the same file, once corrected, can be chosen again
  };
  picker.click();
}
