/** The first screen: drop a store list, name a place, or open a market. */

import { useApp } from "../context.js";
import { DeletedMarkets } from "../data/markets.js";
import { openFiles } from "../importing/open.js";
import { html, useLayoutEffect } from "../preact.js";
import { Notices } from "../shell/notices.js";
import { Button, IconButton } from "../ui/controls.js";
import { Icon } from "../ui/icons.js";
import { PlaceCard } from "./place.js";

export function StartScreen() {
  const { markets, offers, start, dark, toggleTheme, feeds } = useApp();
  const canMake = offers("create_market");
  useLayoutEffect(() => {
    document.title = "Candy Engine";
  }, []);
  const content =
    markets.value &&
    html`<div class="welcome">
      <div class="stack lead">
        <h2>Where should your next store go?</h2>
        <p>
          See where the demand is, what your stores capture, and which sites would add the most.
          ${canMake && " It starts from a spreadsheet."}
        </p>
      </div>
      ${canMake && html`<div class="ways"><${StoreListCard} /><${PlaceCard} /></div>`}
      <div class="ways">
        <${Markets} title=${canMake ? "Your markets" : "Markets"} names=${start.own.value} />
        <${Markets} title="Or look around an example" names=${markets.value.examples} />
      </div>
      <${DeletedMarkets} />
    </div>`;
  return html`
    <header>
      <div id="toolbar" class="panel-head inline">
        <h1 class="inline"><img src="/static/icon.svg" alt="" width="20" height="20" />Candy Engine</h1>
        <div class="tools inline">
          <${IconButton} icon=${dark.value ? "sun" : "moon"}
            label="Use the ${dark.value ? "light" : "dark"} theme" onClick=${toggleTheme} />
        </div>
      </div>
    </header>
    <main id="start" aria-busy=${feeds.busy.value}><${Notices} />${content}</main>`;
}

function StoreListCard() {
  const app = useApp();
  return html`<section class="way drop stack">
    <${Icon} name="upload" />
    <h3>Drop your store list here</h3>
    <p>
      One row for each store, with its address or its coordinates. Add a year's sales if you have
      them. Titles, totals and other sheets can stay.
    </p>
    <${Button} class="primary" onClick=${() => openFiles(app)}>Choose a file<//>
    <p class="hint">
      Excel, CSV or a GIS file. Competitors and a sales history can come with it.
    </p>
  </section>`;
}

/** @param {{title: string, names: string[]}} props */
function Markets({ title, names }) {
  const { open, titleOf } = useApp().start;
  return (
    names.length > 0 &&
    html`<section class="stack markets">
      <h3>${title}</h3>
      <ul class="wrapping">
        ${names.map(
          (name) =>
            html`<li key=${name}><${Button} onClick=${() => open(name)}>${titleOf(name)}<//></li>`,
        )}
      </ul>
    </section>`
  );
}
