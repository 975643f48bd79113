"""The map as a picture, read back from its own pixels."""

import base64
import struct
from urllib.parse import unquote

import pytest

from tests.support.dashboard import MARKUP

# The slide is laid out at half the picture's size, and this finds the map's place on it.
_READ = """async ([png, points]) => {
    const image = await createImageBitmap(await (await fetch(`data:;base64,${png}`)).blob());
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const slide = new DOMParser().parseFromString(decodeURIComponent(window.slide), "text/xml");
    const { left, top, scale } = slide.querySelector("#map").style;
    const map = document.querySelector("#map").getBoundingClientRect();
    return points.map(([x, y]) => {
        const across = parseFloat(left) + scale * (x - map.x);
        const down = parseFloat(top) + scale * (y - map.y);
        return [...pen.getImageData(2 * across, 2 * down, 1, 1).data];
    });
}"""
_KEEP_THE_SLIDE = """() => {
    const { decode } = Image.prototype;
    Image.prototype.decode = function () {
        Image.prototype.decode = decode;
        window.slide = this.src.replace(/^[^,]*,/, "");
        return this.decode();
    };
}"""


@pytest.mark.parametrize("theme", ["light", pytest.param("dark", marks=pytest.mark.acceptance)])
def test_the_picture_has_the_screens_colours_markers_legend_and_credits(atlanta, theme):
    page = atlanta.open("market=atlanta&scn=general@33.45,-84.15").page
    page.emulate_media(color_scheme=theme)
    page.locator("#marker-0").click()
    atlanta.enter("Name", f"{MARKUP}\x0b")
    atlanta.page.locator("#legend summary").click()  # a folded legend is in the picture too
    x, y = atlanta.middle_of("#marker-0")
    zone = atlanta.spot(0.45, 0.17)
    page.evaluate(_KEEP_THE_SLIDE)
    png = atlanta.download("Map as a picture").path().read_bytes()
    page.locator("#legend summary").click()

    assert struct.unpack(">II", png[16:24]) == (2560, 1440)
    on_marker, on_zone = page.evaluate(_READ, [base64.b64encode(png).decode(), [(x - 7, y), zone]])
    assert on_marker == [209, 23, 90, 255]
    assert tuple(on_zone) == atlanta.colour_at(*zone)
    slide = unquote(page.evaluate("window.slide"))
    classes = page.locator("#legend .name").all_inner_texts()
    for text in ("Metro Atlanta: Demand", "© OpenStreetMap contributors", ">A<", *classes):
        assert text in slide
    assert 'open=""' in slide
    assert "<img" not in slide
