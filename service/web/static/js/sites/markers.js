import { useApp } from "../context.js";
import { Pin } from "../map/pin.js";
import { html } from "../preact.js";
import { classes } from "../ui/format.js";

const SHORTLIST = 5;

/** The ranked sites, with the best on top. The keyboard reaches them through the list instead. */
export function SiteMarkers() {
  const { unopened, openId, toggle } = useApp().sites;
  return unopened.value.toReversed().map((site) => {
    const { id, name, rank } = site;
    const lower = rank === null || rank > SHORTLIST;
    const kind = classes("site", lower && "lower", openId.value === id && "chosen");
    const title = rank === null ? name : `Site ${rank}, ${name}`;
    return html`<${Pin} key=${id} kind=${kind} point=${site} title=${title}
      onClick=${() => toggle(site)}>
      ${rank}
    <//>`;
  });
}
