/** The top row: the market, the questions, and what can be done with the whole view. */

import { useApp } from "../context.js";
import { ExportMenu } from "../export/menu.js";
import { html } from "../preact.js";
import { showScenarios } from "../scenarios/dialog.js";
import { SetupButton } from "../start/step.js";
import { Button, IconButton, Select } from "../ui/controls.js";
import { Icon } from "../ui/icons.js";
import { Menu } from "../ui/menu.js";
import { START_HASH } from "../view/address.js";
import { linkOf } from "../view/link.js";
import { argsOf } from "../view/view.js";
import { ConsentSwitches } from "./consent.js";

export function Toolbar() {
  const app = useApp();
  const { market, isScreening, dark } = app;
  return html`<div id="toolbar" class="panel-head inline">
    <h1 class="inline">
      <a class="home inline" href=${START_HASH} title="All markets, or a new one">
        <img src="/static/icon.svg" alt="" width="20" height="20" />
        <span class="wide-only">Candy Engine</span>
      </a>
    </h1>
    <${MarketChoice} />
    <${Questions} />
    <div class="tools inline">
      <${Button} class="quiet" icon="bookmark" title="Save, open and compare"
        off=${!market.value || isScreening.value} onClick=${() => showScenarios(app)}>
        <span class="wide-only">Scenarios</span>
      <//>
      <${ExportMenu} />
      <${MoreMenu} />
      <${IconButton} icon=${dark.value ? "sun" : "moon"}
        label="Use the ${dark.value ? "light" : "dark"} theme" onClick=${app.toggleTheme} />
    </div>
  </div>`;
}

function MarketChoice() {
  const { view, markets, openMarket, offers, start } = useApp();
  const options = markets.value?.markets.map(({ name }) => [name, start.titleOf(name)]) ?? [];
  if (offers("create_market")) options.push([START_HASH, "New market…"]);
  const choose = (/** @type {string} */ name) =>
    name === START_HASH ? location.assign(name) : openMarket(name);
  // A market may have been made elsewhere since the list was read.
  return html`<${Select} aria-label="Market" value=${view.value.market} options=${options}
    onChoose=${choose} onFocus=${() => markets.refresh()} />`;
}

function Questions() {
  const { questions, question, ask } = useApp();
  return html`<nav class="inline" aria-label="Questions">
    ${questions.value.map(
      (one) =>
        !one.unlisted &&
        html`<button key=${one.id} id="ask-${one.id}" class="question" type="button"
        title=${one.asks} aria-current=${one.id === question.value.id ? "page" : null}
        onClick=${() => ask(one)}>${one.label}</button>`,
    )}
    <${SetupButton} />
  </nav>`;
}

function MoreMenu() {
  const { view, isScreening, screening, dialog, toast, layout, arrange } = useApp();
  const [off, folded] = [!view.value.market, layout.value.focus === "map"];

  /** @param {string} what its name, to start a sentence @param {string} text */
  async function copy(what, text) {
    try {
      await navigator.clipboard.writeText(text);
      toast.value = { text: `${what} copied` };
    } catch {
      // Browsers offer the clipboard only over HTTPS and on localhost.
      dialog.value = { title: what, body: html`<${CopyByHand} what=${what} text=${text} />` };
    }
  }
  function copyArguments() {
    const args = isScreening.value ? screening.rankingRequest.value.args : argsOf(view.value);
    copy("Tool arguments", JSON.stringify(args, null, 2));
  }
  return html`<${Menu} id="more-menu" label="More" icon="more">
    <${Button} class="quiet" icon="link" off=${off}
      onClick=${() => copy("Link", linkOf(view.value))}>Copy link<//>
    <${Button} class="quiet" icon="code" off=${off} title="Copy as tool arguments"
      onClick=${copyArguments}>Copy for assistant<//>
    <${Button} class="quiet" icon="panels"
      onClick=${() => arrange({ focus: folded ? "normal" : "map" })}>
      ${folded ? "Show the panel" : "Hide the panel"}
    <//>
    <a class="button quiet" href="/docs" target="_blank"><${Icon} name="info" />API reference</a>
    <${ConsentSwitches} />
  <//>`;
}

/** @param {{what: string, text: string}} props */
function CopyByHand({ what, text }) {
  const selectAll = (/** @type {{target: HTMLTextAreaElement}} */ { target }) => target.select();
  return html`
    <p>This browser did not allow copying. Copy it from here.</p>
    <textarea readonly autofocus rows="8" aria-label=${what} value=${text} onFocus=${selectAll} />`;
}
