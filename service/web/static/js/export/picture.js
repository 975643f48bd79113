/**
 * "Map as a picture": what is on screen, as a PNG for a slide.
 *
 * The canvases are painted again at the picture's size. All else is a copy of the page's own
 * elements under its own style sheets, so whatever a tab puts on the map is in the picture.
 */

/** @import { Market } from "../api/types.js" */
/** @import { App } from "../app.js" */
import { messageOf } from "../api/client.js";
import { painters, Tiles } from "../map/tiles.js";
import { html, render } from "../preact.js";
import { download } from "../ui/download.js";
import { joined } from "../ui/format.js";
import { finalFigures } from "./map.js";

/** The slide is laid out at this size, and saved at `DENSITY` pixels for each of these. */
const SLIDE = { width: 1280, height: 720 };
const DENSITY = 2;
/** The part of the slide that the map may take. The title is above it, and the legend to its left. */
const ROOM = { left: 230, top: 72, width: 1026, height: 622 };

/** @param {App} app */
export async function exportPicture(app) {
  try {
    // Any tab may add to the map, so every answer that is on its way is waited for.
    await finalFigures(app);
    await app.answered(app.feeds.all.map(({ feed }) => feed));
    await new Promise(requestAnimationFrame);
    const name = app.exports.fileName({ title: "Map" }, "png");
    download(name, "image/png", await pictureOf(app));
    app.toast.value = { text: "Picture saved" };
  } catch (error) {
    app.notice.value = { title: "The picture was not saved.", lines: [messageOf(error)] };
  }
}

/** @param {App} app */
async function pictureOf(app) {
  const view = app.map.camera.projection.value;
  const factor = Math.min(ROOM.width / view.width, ROOM.height / view.height);
  const left = Math.round(ROOM.left + (ROOM.width - factor * view.width) / 2);
  const top = Math.round(ROOM.top + (ROOM.height - factor * view.height) / 2);
  const map = /** @type {HTMLElement} */ (document.getElementById("map"));

  const picture = new OffscreenCanvas(SLIDE.width * DENSITY, SLIDE.height * DENSITY);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (picture.getContext("2d"));
  pen.fillStyle = getComputedStyle(map).backgroundColor;
  pen.fillRect(0, 0, picture.width, picture.height);
  for (const canvas of map.querySelectorAll("canvas")) {
    const [paint, sharper] = [painters.get(canvas), document.createElement("canvas")];
    if (!paint) continue;
    new Tiles().draw(sharper, paint, view, factor * DENSITY);
    pen.drawImage(sharper, left * DENSITY, top * DENSITY);
  }
  const place = { left, top, width: view.width, height: view.height };
  const slide = slideOf(app, map, place, factor);
  pen.drawImage(await imageOf(slide), 0, 0, picture.width, picture.height);
  return picture.convertToBlob({ type: "image/png" });
}

/**
 * A page with the title, the legend, the credits and all that lies over the map's canvases.
 * @param {App} app @param {HTMLElement} map
 * @param {Record<string, number>} place of the map, before it is scaled by `factor`
 * @param {number} factor
 */
function slideOf({ market, tab, question, view }, map, place, factor) {
  const { title, build } = /** @type {Market} */ (market.value);
  const legend = map.querySelector("#legend");
  const layer = legend?.querySelector("summary")?.textContent?.trim();
  const { add, remove } = view.value;
  const changed = tab.value.map !== "cells" && add.length + remove.length > 0;
  const lengths = Object.entries(place).map(([side, pixels]) => [side, `${pixels}px`]);
  const slide = document.createElement("body");
  slide.className = "slide";
  slide.style.colorScheme = getComputedStyle(map).colorScheme;
  render(
    html`
      <h1>${joined([title, layer], ": ")}</h1>
      <p class="hint">${joined([question.value.asks, changed && "With the scenario's stores"])}</p>
      <section id="map" style=${{ ...Object.fromEntries(lengths), scale: `${factor}` }} />
      <p class="credit">
        ${joined([map.querySelector(".credit")?.textContent, `Candy Engine, build ${build}`])}
      </p>`,
    slide,
  );
  for (const part of map.querySelectorAll("#rings, #outlines, #labels, #markers")) {
    slide.querySelector("#map")?.append(part.cloneNode(true));
  }
  if (legend)
    slide.appendChild(/** @type {Element} */ (legend.cloneNode(true))).setAttribute("open", "");
  for (const unwanted of slide.querySelectorAll("canvas, #outlines .under")) unwanted.remove();
  return slide;
}

/** A browser draws HTML into a canvas only from inside an SVG image. @param {HTMLElement} slide */
async function imageOf(slide) {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const css = await withImages(rules.map(({ cssText }) => cssText).join("\n"));
  slide.prepend(Object.assign(document.createElement("style"), { textContent: css }));
  const { width, height } = SLIDE;
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">` +
    `<foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(slide)}` +
    "</foreignObject></svg>";
  const image = new Image();
  // A name may hold control characters, which XML does not allow.
  const text = svg.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ");
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  return image;
}

/** An image may load nothing, so the markers' own go inside the style sheet. @param {string} css */
async function withImages(css) {
  let whole = css;
  for (const path of new Set(css.match(/(?<=url\(")\/static\/[^"]+\.svg/g))) {
    const reply = await fetch(path, { cache: "force-cache" });
    whole = whole.replaceAll(path, `data:image/svg+xml,${encodeURIComponent(await reply.text())}`);
  }
  return whole;
}
