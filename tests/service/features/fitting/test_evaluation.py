import math

import pytest

from candy_engine import InputError
from service import call
from tests.support.chains import SETTINGS, small_chain
from tests.support.results import codes

HERE = {"lon": -93.6, "lat": 41.6}
IN_ATLANTA = [
    {"lon": -84.36, "lat": 33.92, "size": 1.5},
    {"lon": -84.2, "lat": 33.92, "type": "specialty"},
    {"lon": -84.5, "lat": 33.7, "dc": "dc-east"},
]


@pytest.mark.parametrize("site", IN_ATLANTA)
@pytest.mark.parametrize("scenario", [{}, {"base_spend": 400, "remove": ["s2"]}])
def test_a_verdict_agrees_with_opening_the_site(site, scenario):
    result = call("evaluate_sites", sites=[site | {"rent": "50k", "cost": "2M"}], **scenario)
    [verdict] = result["sites"]
    before, after = (call("store_performance", add=add, **scenario) for add in ([], [site]))
    change = {key: after["totals"][key] - before["totals"][key] for key in after["totals"]}
    assert verdict["sales"] == pytest.approx(after["stores"][-1]["revenue"])
    assert verdict["net_new_sales"] == pytest.approx(change["revenue"], abs=0.01)
    lost = {
        was["id"]: was["revenue"] - now["revenue"]
        for was, now in zip(before["stores"], after["stores"], strict=False)
        if abs(was["revenue"] - now["revenue"]) > 0.005
    }
    assert {loss["id"]: loss["lost"] for loss in verdict["takes_from"]} == pytest.approx(lost)

    yearly = 50_000 + (150_000 if site.get("type") else 600_000)
    profit = 0.45 * change["calendar_revenue"] - yearly
    assert verdict["profit"] == pytest.approx(profit)
    assert verdict["payback_years"] == (pytest.approx(2e6 / profit) if profit > 0 else None)
    assert verdict["break_even_sales"] == pytest.approx(yearly / 0.45)
    assert verdict["sales_low"] is None
    assert "not_fitted" in codes(result)


def test_imported_candidates_are_ranked_on_profit_with_the_fits_range(fitted):
    result, fit = call("evaluate_sites", market=fitted), call("calibrate", market=fitted)
    sites = result["sites"]
    assert [site["rank"] for site in sites] == [1, 2, 3, 4, 5, 6]
    assert sites == sorted(sites, key=lambda site: -site["profit"])
    assert codes(result) <= {"reach_past_edge", "sites_unlike_ours"}
    widths = []
    for site in sites:
        # In logs, both ends of the fit's range move out alike for a site that is unlike ours.
        low, high = (
            math.log(site[f"sales_{end}"] / site["sales"], fit[f"range_{end}"])
            for end in ("low", "high")
        )
        assert low == pytest.approx(high)
        assert (1.1 < low <= 2.5 + 1e-9) if site["unlike_in"] else (1 - 1e-9 <= low < 1.5)
        widths.append(low)
        assert site["profit_low"] < site["profit"] < site["profit_high"]
        low, _, high = (case["profit"] for case in site["sensitivity"])
        assert high - low == pytest.approx(0.2 * 0.4 * site["net_new_sales"])
        assert len(site["similar_stores"]) == 5
    assert min(widths) == pytest.approx(1)
    [alone] = call("evaluate_sites", market=fitted, ids=[sites[3]["id"]])["sites"]
    assert alone == sites[3] | {"rank": 1}


def test_a_copy_of_a_store_is_most_like_that_store(fitted):
    store = call("store_performance", market=fitted)["stores"][7]
    copy = {key: store[key] for key in ("lon", "lat", "size")}
    [site] = call("evaluate_sites", market=fitted, sites=[copy])["sites"]
    assert site["similar_stores"][0]["id"] == site["takes_from"][0]["id"] == store["id"]
    assert site["similar_stores"][0]["similarity"] == pytest.approx(1)


def test_a_weak_fit_gives_an_index_and_no_modelled_dollars(weak):
    result = call("evaluate_sites", market=weak)
    assert (result["unit"], result["ranked_by"]) == ("index", "net_new_index")
    for site in result["sites"]:
        assert site["index_low"] < site["index"] < site["index_high"]
        assert [site[key] for key in ("sales", "net_new_sales", "profit")] == [None] * 3
        assert {loss["lost"] for loss in site["takes_from"]} == {None}


@pytest.mark.parametrize(
    ("code", "odd"),
    [
        ("candidates_outside_market", {"lon": -80, "lat": 30}),
        ("sites_without_demand", {"lon": -80, "lat": 30}),
        ("sizes_untried", HERE | {"size": 9}),
        ("rent_missing", HERE | {"rent": 1000}),
    ],
)
def test_an_odd_site_brings_its_caveat(fitted, code, odd):
    assert code in codes(call("evaluate_sites", market=fitted, sites=[HERE, odd]))
    assert code not in codes(call("evaluate_sites", market=fitted, sites=[HERE]))


def test_missing_settings_and_contradicted_caps_are_named(tmp_path):
    folder = small_chain(tmp_path / "bare", stores=8)
    asked = {"market": str(folder), "sites": [HERE]}
    (folder / "market.toml").write_text(SETTINGS.replace("margin = 0.4", ""))
    result = call("evaluate_sites", **asked)
    assert "no_margin" in codes(result)
    assert (result["ranked_by"], result["sites"][0]["profit"]) == ("net_new_sales", None)

    (folder / "market.toml").write_text(SETTINGS.replace("running_cost = 100_000", ""))
    (folder / "centers.csv").write_text("id,lon,lat,sales\nhub,-93.6,41.6,1000\n")
    assert {"no_yearly_cost", "sites_capped"} <= codes(call("evaluate_sites", **asked))
    call("apply_calibration", market=str(folder))
    result = call("evaluate_sites", **asked)
    assert "caps_ignored" in codes(result)
    assert result["sites"][0]["sales"] == pytest.approx(result["sites"][0]["captured"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no candidates"),
        ({"sites": [HERE | {"id": "a"}] * 2}, "'a' is used twice"),
        ({"sites": [HERE], "ids": ["b"]}, "site-1"),
        ({"sites": [HERE | {"floor_area": 2000}]}, "reference_size"),
        ({"sites": [{"lon": 41.6, "lat": -93.6}]}, "swap"),
    ],
)
def test_bad_sites_are_refused_with_the_cause(unfitted, arguments, message):
    with pytest.raises(InputError, match=message):
        call("evaluate_sites", market=unfitted, **arguments)
