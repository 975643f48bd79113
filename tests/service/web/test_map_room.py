"""Nothing that lies over the map hides what the user is looking for."""

import pytest
from playwright.sync_api import expect

from tests.support.chains import write_rows
from tests.support.markets import bakery

TABLETS = [(768, 1024), (1024, 768)]


def boxes(board, selector):
    return [one.bounding_box() for one in board.page.locator(selector).all()]


def meet(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def check_clear(board, wanted):
    """The card covers no control, and nothing covers the wanted elements."""
    board.drawn()
    [card], others = boxes(board, ".card"), boxes(board, "#legend, #explore, .zoom")
    assert not any(meet(card, other) for other in others)
    assert not any(meet(one, cover) for one in boxes(board, wanted) for cover in (card, *others))


@pytest.mark.acceptance
@pytest.mark.parametrize(("width", "height"), TABLETS)
def test_a_cells_card_covers_neither_the_legend_nor_a_numbered_area(houston, width, height):
    houston.start_over("market=houston", width=width, height=height)
    before = boxes(houston, "#markers .pick")
    for row in (0, 9):
        houston.page.locator("#scouted button").nth(row).click()
        check_clear(houston.settled(), "#markers .pick, #outlines .selected")
        expect(houston.page.locator("#markers .pick")).to_have_count(10)
    houston.press("Close the cell's card")
    assert boxes(houston, "#markers .pick") == before


@pytest.mark.parametrize(("width", "height"), TABLETS)
def test_a_card_never_covers_the_zone_that_was_found_or_clicked(atlanta, width, height):
    atlanta.start_over("market=atlanta", width=width, height=height)
    far_east = """async () => {
        const { app } = await import("/static/js/main.js");
        const { pixelOf, width, height } = app.map.camera.projection.value;
        const [x, y] = pixelOf({ lon: -83.87, lat: 33.95 });
        return [x / width, y / height];
    }"""
    atlanta.click_map(*atlanta.page.evaluate(far_east))
    expect(atlanta.page.locator("#outlines .selected")).to_have_count(1)
    check_clear(atlanta, "#outlines .selected")
    atlanta.enter("Find a place", "Decatur")
    expect(atlanta.page.locator("#zone-card")).to_contain_text("Decatur")
    check_clear(atlanta, "#outlines .selected")


@pytest.mark.acceptance
@pytest.mark.parametrize(("width", "height"), [*TABLETS, (1280, 720)])
def test_the_fitted_market_is_clear_of_the_bar_and_the_legend(atlanta, width, height):
    atlanta.start_over("market=atlanta", width=width, height=height).drawn()
    drawn_under = """(covers) => {
        const map = document.querySelector("#surface canvas");
        const { x, y } = map.getBoundingClientRect();
        return [...covers, map].map((cover) => {
            const box = cover.getBoundingClientRect();
            const under = [box.x - x, box.y - y, box.width, box.height];
            return map.getContext("2d").getImageData(...under).data.some(Boolean);
        });
    }"""
    found = atlanta.page.locator("#explore, #legend, .zoom").evaluate_all(drawn_under)
    assert found == [False, False, False, True]


def test_a_long_chain_is_painted_as_dots_that_can_still_be_read_and_opened(
    board, web_home, elsewhere
):
    stores = [
        {"id": f"s{n:03}", "lon": -93.7 + n % 20 * 0.004, "lat": 41.5 + n // 20 * 0.003}
        for n in range(260)
    ]
    write_rows(bakery(web_home / "markets" / "crowded") / "stores.csv", stores)
    elsewhere("describe_market", market="crowded")
    page, last = board.open("market=crowded").page, stores[-1]
    expect(page.locator("#markers .existing")).to_have_count(0)
    expect(page.locator("[data-store]")).to_have_count(200)
    look_at = """async (point) => {
        (await import("/static/js/main.js")).app.map.camera.lookAt(point, 11);
    }"""
    page.evaluate(look_at, last)
    board.drawn()
    middle = """(dots) => [
        ...dots.getContext("2d").getImageData(dots.width >> 1, dots.height >> 1, 1, 1).data,
    ]"""
    assert page.locator(".dots").evaluate(middle) == [23, 32, 51, 255]
    page.mouse.move(*board.spot(0.5, 0.5))
    expect(page.locator("#tooltip")).to_contain_text(f"{last['id']}: $")
    board.click_map(0.5, 0.5)
    expect(page.locator(f"[data-store={last['id']}]")).to_be_visible()
    page.evaluate(look_at.replace("11", "15"), last)
    expect(page.locator(f"#markers .existing[title^={last['id']}]")).to_be_visible()
    expect(page.locator(".dots")).to_have_count(0)
