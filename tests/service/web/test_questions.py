"""What the page asks: before anything leaves the machine, and where a file is ambiguous."""

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import BASEMAP

ADDRESSES = b"Name,Address,City,State\nMill,1 Mill St,Riverton,IA\n"


@pytest.fixture
def unasked(board, census):
    census.asked.clear()
    return board


def test_no_street_tile_is_fetched_until_the_user_agrees(unasked):
    board, question = unasked, unasked.page.locator("#streets-question")
    expect(question).to_contain_text("OpenFreeMap")
    expect(board.page.locator("#legend")).to_contain_text("Demand")
    board.press("No thanks")
    board.reload()
    expect(question).to_have_count(0)
    assert board.tab.blocked == []

    board.checkbox("Streets, when online").check()
    assert board.wait_for(lambda: board.tab.blocked) == [f"{BASEMAP}/planet"]
    board.tab.blocked.clear()


def test_a_searched_address_goes_to_the_geocoder_only_once_the_user_agrees(unasked, census):
    board, box = unasked, unasked.page.get_by_label("Find a place")
    board.enter("Find a place", "9 Elm St, 50309")
    expect(board.page.get_by_role("dialog")).to_contain_text("9 Elm St, 50309")
    board.press("Do not send")
    board.enter("Find a place", "10 Elm St, 50309")
    expect(board.page.locator(".search")).to_contain_text("“Look up addresses” is off")
    assert census.asked == []

    board.checkbox("Look up addresses").check()
    board.enter("Find a place", "11 Elm St, 50309")
    expect(box).to_have_value("55 TRINITY AVE SW, ATLANTA, GA")
    [sent] = census.asked
    assert "11 Elm St, 50309" in sent


def test_a_lists_addresses_go_to_the_geocoder_only_once_the_user_agrees(unasked, census):
    board, page = unasked, unasked.page
    board.choose_file("broker.csv", ADDRESSES)
    expect(page.locator("#sites")).to_contain_text("Census Bureau's geocoder")
    board.press("Do not send")
    expect(page.locator("#sites")).to_contain_text("you chose not to send it addresses")
    assert census.asked == []

    board.checkbox("Look up addresses").check()
    expect(page.locator("#sites [data-site] .name")).to_have_text(["Mill"])
    board.choose_file("again.csv", ADDRESSES.replace(b"Mill,", b"Again,"))
    expect(page.locator("#sites [data-site] .name")).to_have_text(["Again"])
    assert "1 Mill St" in census.asked[0]


def test_a_question_about_units_is_answered_in_the_page(unasked):
    unasked.choose_file("costs.csv", b"name,lon,lat,Cost\nMill,-93.65,41.52,600\n")
    unasked.press("In thousands")
    unasked.page.locator("[data-site] .opener").click()
    unasked.press("Add to the scenario")
    assert unasked.args()["add"][0]["cost"] == 600_000
