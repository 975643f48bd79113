/** Makes the state, and draws the page from it. */

import { createApp } from "./app.js";
import { AppContext } from "./context.js";
import { html, render } from "./preact.js";
import { Page } from "./shell/page.js";
import { ignoreRepeats } from "./ui/repeats.js";

export const app = createApp();

ignoreRepeats();
render(html`<${AppContext.Provider} value=${app}><${Page} /><//>`, document.body);
