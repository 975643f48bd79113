import { html } from "../preact.js";

/** Strokes on a 16 by 16 grid. */
const PATHS = {
  bin: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  bookmark: "M4 2.5h8v11l-4-3l-4 3z",
  check: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  code: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  download: "M8 2v8M4.5 7L8 10.5L11.5 7M2.5 13.5h11",
  edit: "M2.5 13.5l.6-3L11 2.6L13.4 5l-7.9 7.9zM9.3 4.3l2.4 2.4",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  info: "M8 1.75a6.25 6.25 0 1 0 .01 0M8 7.5V11M8 5.1v.1",
  link: "M6.5 9.5l3-3M7 4.5l1.3-1.3a3.18 3.18 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.3 1.3a3.18 3.18 0 0 1-4.5-4.5L4.5 7",
  minus: "M3.5 8h9",
  more: "M3 8h.1M8 8h.1M13 8h.1",
  panels: "M2 3h12v10H2zM10 3v10M2 9.5h8",
  picture: "M2 3h12v10H2zM2 11l3.5-3.5l3 3l2-2L14 12M10.5 5.8v.1",
  plus: "M3.5 8h9M8 3.5v9",
  print: "M4.5 6V2.5h7V6M4.5 11.5h-2V6h11v5.5h-2M4.5 9.5h7v4h-7z",
  redo: "M10.5 3l3 3l-3 3M13 6H6.25a3.5 3.5 0 0 0 0 7H9",
  reset: "M2.5 2.5V6H6M2.9 6A5.5 5.5 0 1 1 2.7 9.5",
  search: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5L14 14",
  table: "M2 3h12v10H2zM2 6.5h12M2 9.75h12M6 3v10",
  sun: "M8 5.2a2.8 2.8 0 1 0 .01 0M8 1.5v1.3M8 13.2v1.3M1.5 8h1.3M13.2 8h1.3M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9",
  moon: "M13.5 9.7A5.8 5.8 0 1 1 6.3 2.5a5.2 5.2 0 0 0 7.2 7.2z",
  undo: "M5.5 3l-3 3l3 3M3 6h6.75a3.5 3.5 0 0 1 0 7H7",
  upload: "M8 10.5v-8M4.5 5.5L8 2l3.5 3.5M2.5 13.5h11",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.1",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {{name: IconName}} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
