"""A proposed store's editor changes only what it is told to."""

import pytest
from playwright.sync_api import expect


def test_a_lost_minus_sign_is_refused_and_leaves_the_store_where_it_was(board):
    page = board.open("market=riverton&scn=kiosk@41.52,-93.68").page
    board.press("Edit New store A")
    board.enter("Longitude", 93.67)
    expect(page.locator(".editor").get_by_role("alert")).to_contain_text("Check its minus sign")
    expect(page.locator("#marker-0")).to_be_in_viewport()
    assert board.args()["add"][0]["lon"] == -93.68
    board.enter("Longitude", -93.67)
    board.wait_for(lambda: board.args()["add"][0]["lon"] == -93.67)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_another_format_keeps_the_size_and_undo_never_swaps_the_edited_store(board):
    page = board.open("market=riverton&scn=shop@41.51,-93.66|kiosk@41.52,-93.68@2.5").page
    board.press("Remove New store A")
    board.press("Edit New store A")
    page.get_by_label("Format").select_option("shop")
    assert [(one["type"], one["size"]) for one in board.args()["add"]] == [("shop", 2.5)]
    board.press("Undo")
    expect(page.get_by_label("Format")).to_have_value("kiosk")
    board.press("Undo")
    expect(page.locator("#proposed li")).to_have_count(2)
    expect(page.get_by_label("Format")).to_have_count(0)


@pytest.mark.acceptance
def test_the_last_segment_cannot_be_unticked(atlanta):
    page = atlanta.open("scn=specialty@33.95,-84.13@1@latam%2Bcaribbean").page
    atlanta.press("Edit New store A")
    page.get_by_role("checkbox", name="Caribbean").uncheck()
    expect(page.get_by_role("checkbox", name="Latin American")).to_be_disabled()
    assert atlanta.args()["add"][0]["segments"] == ["latam"]
