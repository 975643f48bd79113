/** The Settings tab: the form that the server describes, and the market's name. */

/** @import { Result } from "../api/types.js" */
/** @import { Tab } from "../ui/tabs.js" */
/** @import { SettingGroup } from "./state.js" */
import { useApp } from "../context.js";
import { html, useSignal } from "../preact.js";
import { Button, Field } from "../ui/controls.js";
import { DeletedMarkets, MarketName } from "./markets.js";
import { SettingField } from "./setting.js";
import { useReading } from "./state.js";
import { Broken, Pending, Status } from "./status.js";

/** @type {Tab} */
export const settingsTab = {
  id: "settings",
  map: "either",
  needs: "market_settings",
  unloaded: true,
  Label: () => "Settings",
  Body,
  printables: ({ data }) => [
    { title: "Settings", operation: "market_settings", args: { market: data.name.value } },
  ],
};

function Body() {
  const { data, offers } = useApp();
  const found = useReading(data.settings);
  const keys = found?.groups.flatMap(({ settings }) => settings.map(({ key }) => key)) ?? [];
  const typed = Object.entries(data.typed.value).filter(([key]) => keys.includes(key));
  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    event.preventDefault();
    if (typed.length) data.set(Object.fromEntries(typed));
  }
  const groups = (/** @type {boolean} */ advanced) =>
    found?.groups
      .filter((group) => group.advanced === advanced)
      .map((group) => html`<${Group} key=${group.id} group=${group} />`);
  return html`
    ${found && html`<${Broken} of=${found} />`}
    <div class="scroll" tabindex="0" role="region" aria-label="Settings">
      ${
        found
          ? html`<form id="settings" onSubmit=${onSubmit}>${groups(false)}${groups(true)}</form>
              ${offers("set_market") && html`<${NewFormat} settings=${found} />`}`
          : html`<${Pending} of=${data.settings} />`
      }
      <${MarketName} key=${data.name.value} isExample=${found?.bundled ?? false} />
      <${DeletedMarkets} />
    </div>
    <${Status} />
    ${
      offers("set_market") &&
      html`<div class="panel-foot aside wrapping">
        <button class="button primary" type="submit" form="settings"
          aria-disabled=${!typed.length || data.saving.busy || null}>Save</button>
        <${Button} off=${!typed.length || data.saving.busy} onClick=${data.discard}>Discard<//>
      </div>`
    }`;
}

/** @param {{group: SettingGroup}} props */
function Group({ group: { id, label, advanced, removable, settings } }) {
  const { data, offers } = useApp();
  const hasTyped = settings.some(({ key }) => Object.hasOwn(data.typed.peek(), key));
  const startsOpen = useSignal(!advanced || hasTyped).value;
  return html`<details class="data-fold" open=${startsOpen}>
    <summary>${label}</summary>
    <div class="aside stack top">
      ${settings.map((setting) => html`<${SettingField} key=${setting.key} setting=${setting} />`)}
      ${
        removable &&
        offers("set_market") &&
        html`<${Button} class="small" icon="bin" off=${data.saving.busy}
          onClick=${() => data.set({ [id]: null })}>Remove this format<//>`
      }
    </div>
  </details>`;
}

/** @param {{settings: Result<"market_settings">}} props */
function NewFormat({ settings }) {
  const { data } = useApp();
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  async function onSubmit(event) {
    event.preventDefault();
    const form = event.currentTarget;
    const [name, cost] = [...new FormData(form).values()].map((value) => String(value).trim());
    const key = settings.new_format.replace("NAME", () => name);
    const box = /** @type {HTMLInputElement} */ (form.elements.namedItem("called"));
    // Or else the cost of the format that has the name would be written over.
    if (settings.groups.some((group) => group.settings.some((one) => one.key === key))) {
      box.setCustomValidity("There is a format of that name already.");
      box.reportValidity();
    } else if (await data.set({ [key]: cost })) form.reset();
  }
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = ({ currentTarget }) => currentTarget.setCustomValidity("");
  return html`<details class="data-fold">
    <summary>Add a store format</summary>
    <form class="aside stack top" onSubmit=${onSubmit}>
      <${Field} label="Name of the format">
        <input type="text" name="called" required autocomplete="off" onInput=${onInput} />
      <//>
      <${Field} label="Its cost to open">
        <input type="text" name="cost" required pattern=".*\\S.*" autocomplete="off" />
      <//>
      <button class="button" type="submit">Add the format</button>
    </form>
  </details>`;
}
