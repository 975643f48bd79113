"""What a fit learns from, what it records, and how far it is then trusted."""

import re
from datetime import date, timedelta

import numpy as np
import pytest

from candy_engine import InputError
from service import call
from tests.support.chains import (
    SETTINGS,
    huff,
    read_rows,
    small_chain,
    store_rows,
    town,
    write_rows,
)
from tests.support.results import codes

HERE = {"lon": -93.6, "lat": 41.6}
QUICK = {"max_km": 12}  # one reach to try, and not thirty
YEAR = date.today().year - 2


def edit_stores(folder, change):
    rows = read_rows(folder / "stores.csv")
    write_rows(folder / "stores.csv", [row | change(n, row) for n, row in enumerate(rows)])


@pytest.mark.parametrize("period", [{"sales_until": f"{YEAR}-12-31"}, {}])
def test_stores_that_opened_in_the_year_of_the_sales_are_left_out(tmp_path, period):
    folder = small_chain(tmp_path / "young", stores=20)
    market, young = str(folder), ["s000", "s001", "s002", "s003", "s004"]
    right = call("calibrate", market=market, leave_out=young, **QUICK)

    def opened(n, row):
        late = {"opened": f"{YEAR}-10-0{n + 1}", "sales": int(row["sales"]) // 4}
        return period | (late if n < 5 else {"opened": f"{YEAR - n}-05-01"})

    edit_stores(folder, opened)
    result = call("calibrate", market=market, **QUICK)
    assert [store["id"] for store in result["left_out"]] == young
    assert result["params"] == right["params"]
    [site] = call("evaluate_sites", market=market, sites=[HERE])["sites"]
    assert not {store["id"] for store in site["similar_stores"] if store["sales"]} & {*young}
    told = call("calibrate", market=market, sales_until=f"{YEAR + 1}-12-31", **QUICK)
    assert told["left_out"] == []


def test_newer_stores_that_sell_a_full_year_are_kept(tmp_path):
    folder = small_chain(tmp_path / "grown", stores=12)
    day = (date.today() - timedelta(days=500)).isoformat()
    edit_stores(folder, lambda n, _: {"opened": day} if n < 5 else {})
    assert call("calibrate", market=str(folder), **QUICK)["left_out"] == []


def test_a_saved_fit_is_reproduced_and_never_replaced_silently(tmp_path, candy):
    folder = small_chain(tmp_path / "kept", stores=12)
    market = str(folder)
    assert not call("describe_market", market=market)["has_fit"]
    with pytest.raises(InputError, match="no saved fit"):
        call("calibrate", market=market, saved=True)
    options = {"leave_out": ["s003"], "hold": ["alpha"], "sales_until": "2024-12-31"} | QUICK
    first = call("apply_calibration", market=market, **options)
    assert (first["saved"], first["replaces"], first["options"]) == (True, None, options)
    assert call("describe_market", market=market)["has_fit"]

    again = call("calibrate", market=market, saved=True)
    assert (again["saved"], again["options"], again["stores"]) == (True, options, first["stores"])
    assert call("calibrate", market=market, **options)["saved"]
    assert not call("calibrate", market=market, **QUICK)["saved"]
    shown = candy("calibrate", "--apply", "--max-km", 12, "--market", market)
    assert re.search("in place of a fit to 11 stores .* leave_out s003", shown)


def test_a_fit_that_records_no_options_opens_and_is_not_mistaken_for_another(tmp_path):
    folder = small_chain(tmp_path / "older", stores=7)
    call("apply_calibration", market=str(folder), leave_out=["s003"])
    text = (folder / "market.toml").read_text()
    (folder / "market.toml").write_text(text[: text.index("[calibration.options]")])
    result = call("calibrate", market=str(folder), saved=True)
    assert not result["saved"]
    assert "not_the_saved_fit" in codes(result)
    assert call("evaluate_sites", market=str(folder), sites=[HERE])["fit"]["stores"] == 6


@pytest.mark.acceptance
def test_a_stale_fit_is_tested_on_todays_sales(tmp_path):
    folder = small_chain(tmp_path / "stale", stores=12)
    asked = {"market": str(folder), "sites": [HERE]}
    call("apply_calibration", market=str(folder), **QUICK)
    [before] = call("evaluate_sites", **asked)["sites"]
    edit_stores(folder, lambda _, row: {"sales": int(row["sales"]) * 0.85})
    [after] = call("evaluate_sites", **asked)["sites"]
    assert after["sales_low"] < 0.85 * before["sales"] < after["sales_high"]
    sold = [float(row["sales"]) for row in read_rows(folder / "stores.csv")]
    shown = call("what_if", market=str(folder))["stores"]
    assert [store["revenue"] for store in shown] == pytest.approx(sold)
    edit_stores(folder, lambda _, row: {"sales": float(row["sales"]) / 5})
    assert call("evaluate_sites", **asked)["unit"] == "index"


def test_floor_area_counts_only_as_far_as_sales_show_its_effect(tmp_path):
    folder = small_chain(tmp_path / "unsized", stores=12)
    zones, ours, rivals, _ = town(12, 0, 1)
    ours[:, 2] = 1
    sales = huff(zones, zones[:, 2] * 300, ours, rivals) * np.resize([0.95, 1.05], 12)
    write_rows(folder / "stores.csv", store_rows(ours, sales))
    (folder / "market.toml").write_text(
        SETTINGS.replace("margin", "reference_size = 12000\nmargin")
    )
    market = str(folder)
    call("apply_calibration", market=market, **QUICK)
    sites = [
        HERE | {"id": "big", "floor_area": 50_000},
        HERE | {"id": "told", "size": 4},
        HERE | {"id": "usual", "floor_area": 12_000},
    ]

    def judged(**more):
        result = call("evaluate_sites", market=market, sites=sites, **more)
        return result, *sorted(result["sites"], key=lambda site: site["id"])

    result, big, told, usual = judged()
    assert big["sales"] == pytest.approx(usual["sales"])
    assert big["sales_high"] > told["sales"] > 2 * usual["sales"]
    assert big["sales_low"] == told["sales_low"] == pytest.approx(usual["sales_low"])
    assert big["profit_low"] == pytest.approx(usual["profit_low"])
    assert told["profit_low"] < usual["profit"]
    assert "size_effect_unknown" in codes(result)
    [opened] = call("what_if", market=market, add=sites[:1])["new_stores"]
    assert opened["revenue"] == pytest.approx(usual["sales"])
    plan = call("find_sites", market=market, candidates=sites[:1])
    assert plan["gain"] == pytest.approx(usual["net_new_sales"])
    _, big, _, usual = judged(alpha=0.5)
    assert big["sales"] > 1.5 * usual["sales"]


@pytest.mark.parametrize("ours", [{}, {"floor_area": 12_000}])
@pytest.mark.acceptance
def test_a_files_floor_areas_count_no_further_with_no_reference_size(run, tmp_path, ours):
    folder = small_chain(tmp_path / "unsized", stores=12)
    zones, stores, rivals, _ = town(12, 0, 1)
    stores[:, 2] = 1
    sales = huff(zones, zones[:, 2] * 300, stores, rivals) * np.resize([0.95, 1.05], 12)
    write_rows(folder / "stores.csv", [r | {"size": ""} | ours for r in store_rows(stores, sales)])
    rows = [
        HERE | {"id": "big", "floor_area": 50_000},
        HERE | {"id": "small", "floor_area": 12_000},
    ]
    write_rows(folder / "candidates.csv", rows)
    call("apply_calibration", market=str(folder), **QUICK)
    for file in ([folder / "candidates.csv"], []):
        one, other = run("evaluate", *file, "--market", folder, "--json")["sites"]
        assert one["sales"] == pytest.approx(other["sales"])
        assert one["rank"] == other["rank"]


def test_a_cap_that_real_sales_disprove_binds_no_result(tmp_path):
    folder = small_chain(tmp_path / "capped", stores=12)
    (folder / "centers.csv").write_text("id,lon,lat,sales\nhub,-93.6,41.6,1000\n")
    market = str(folder)
    assert "caps_ignored" in codes(call("apply_calibration", market=market, **QUICK))
    [site] = call("evaluate_sites", market=market, sites=[HERE])["sites"]
    plan = call("find_sites", market=market, candidates=[HERE])
    change = call("what_if", market=market, add=[HERE])["change"]["revenue"]
    assert plan["gain"] == pytest.approx(site["net_new_sales"]) == change
    assert change > 100_000
    assert "caps_ignored" in codes(plan)
    sold = sum(int(row["sales"]) for row in read_rows(folder / "stores.csv"))
    assert call("what_if", market=market)["baseline"]["revenue"] == pytest.approx(sold)

    # A cap that is a little too low is just full: our stores sell what they sold, and no more.
    (folder / "centers.csv").write_text(f"id,lon,lat,sales\nhub,-93.6,41.6,{sold * 0.95 / 52}\n")
    opened = call("what_if", market=market, add=[HERE])
    assert opened["baseline"]["revenue"] == pytest.approx(sold) == opened["scenario"]["revenue"]
    assert "caps_ignored" not in codes(opened)
