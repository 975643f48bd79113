/** One setting as a field. What is typed is kept until it is saved or discarded. */

/** @import { Setting } from "./state.js" */
import { useApp } from "../context.js";
import { html } from "../preact.js";
import { Select } from "../ui/controls.js";
import { classes } from "../ui/format.js";

/** @type {Partial<Record<Setting["origin"], string>>} */
const ORIGINS = { example: "example", fitted: "fitted", default: "default" };

/** @param {{setting: Setting}} props */
export function SettingField({ setting }) {
  const { data, offers } = useApp();
  const { key, label, meaning, kind, choices, origin } = setting;
  const isTyped = Object.hasOwn(data.typed.value, key);
  const text = isTyped ? data.typed.value[key] : setting.text;
  const id = `setting-${encodeURIComponent(key)}`;
  const shared = { id, "aria-describedby": `${id}-meaning`, disabled: !offers("set_market") };
  const type = (/** @type {string} */ next) => data.type(setting, next);
  const options = choices.map((one) => [one.value, one.label]);
  const tag = isTyped ? "not saved" : ORIGINS[origin];
  const listed = text.split(",").map((one) => one.trim());
  return html`<div class=${classes("setting", kind === "list" && "long")}>
    <div>
      <label for=${id}>${label}</label>
      ${tag && html`<span class=${classes("count", (isTyped || origin === "example") && "alarm")}>${tag}</span>`}
    </div>
    ${
      kind === "choice"
        ? html`<${Select} value=${text} options=${options} onChoose=${type} ...${shared} />`
        : html`<input type="text" value=${text} autocomplete="off" ...${shared}
            onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget }) => type(currentTarget.value)} />`
    }
    ${
      kind === "list" &&
      options.length > 0 &&
      html`<${Select} aria-label="Add to ${label.toLowerCase()}" value=""
        disabled=${shared.disabled}
        options=${[["", "Choose one to add…"], ...options.filter(([value]) => !listed.includes(value))]}
        onChoose=${(/** @type {string} */ value) => type([...listed, value].filter(Boolean).join(", "))} />`
    }
    <p class="hint" id="${id}-meaning">${meaning}</p>
  </div>`;
}
