import { useApp } from "../context.js";
import { html, useLayoutEffect, useRef } from "../preact.js";
import { IconButton } from "../ui/controls.js";
import { classes } from "../ui/format.js";

/**
 * The one dialog, which shows what is put in `dialog`. The element stays, to give the focus back.
 */
export function Dialog() {
  const { dialog } = useApp();
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const shown = dialog.value;
  useLayoutEffect(() => {
    if (shown) element.current?.showModal();
    else element.current?.close();
    return shown?.onClose;
  }, [shown]);
  function close() {
    dialog.value = null;
  }
  // The close event comes late, when another dialog may have opened.
  const onClose = () => element.current?.open || close();
  const content =
    shown &&
    html`
      <div class="dialog-head spread">
        <h2 id="dialog-title">${shown.title}</h2>
        <${IconButton} icon="close" label="Close" onClick=${close} />
      </div>
      <div class="dialog-body" key=${shown}>${shown.body}</div>`;
  return html`<dialog
    ref=${element} class=${classes("sheet raised", shown?.size)}
    aria-labelledby="dialog-title" onClose=${onClose}
  >${content}</dialog>`;
}
