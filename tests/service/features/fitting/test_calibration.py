import statistics
from datetime import date, timedelta
from pathlib import Path

import pytest

from candy_engine import InputError
from service import call
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.flawed_markets import ONE_REACH, noisy_sales
from tests.support.results import codes


def test_errors_are_those_of_the_stores_listed_and_nothing_is_saved(unfitted):
    settings = (Path(unfitted) / "market.toml").read_bytes()
    result = call("calibrate", market=unfitted)
    sales = [store["actual"] for store in result["stores"]]
    errors = [abs(store["predicted"] / store["actual"] - 1) for store in result["stores"]]
    others = [
        [sold for at, sold in enumerate(sales) if (at - row) % result["folds"]] for row in range(24)
    ]
    averages = [abs(statistics.mean(one) / own - 1) for one, own in zip(others, sales, strict=True)]
    assert result["median_error"] == pytest.approx(statistics.median(errors))
    assert result["baseline_median_error"] == pytest.approx(statistics.median(averages))
    assert result["median_error"] < 0.08 < result["baselines"]["population_regression"]
    assert result["beats_average"]
    assert codes(result) <= {"parameters_held", "reach_past_edge"}
    assert (Path(unfitted) / "market.toml").read_bytes() == settings


def test_later_calls_use_a_saved_fit_and_a_refit_does_not_start_from_it(fitted, unfitted):
    again, fresh = (call("calibrate", market=market) for market in (fitted, unfitted))
    assert again["stores"] == fresh["stores"]
    performance = call("store_performance", market=fitted)
    for shown, fit in {"revenue": "actual", "predicted_sales": "predicted"}.items():
        assert [store[shown] for store in performance["stores"]] == pytest.approx(
            [store[fit] for store in fresh["stores"]], rel=1e-4
        )
    assert "calibration" in {source["code"] for source in performance["sources"]}
    assert codes(performance) <= {"reach_past_edge"}
    assert "example_spend" in codes(call("store_performance", market=unfitted))
    assert "# until fitted" in (Path(fitted) / "market.toml").read_text()


def test_other_assumptions_void_the_measured_error(fitted):
    assert "fit_overridden" in codes(call("what_if", market=fitted, beta=3))


@pytest.mark.acceptance
def test_an_assumption_that_is_given_is_held(unfitted):
    result = call("calibrate", market=unfitted, beta=3, hold=["alpha", "base_spend"])
    assert [result["params"][name] for name in ("beta", "alpha", "base_spend")] == [3, 1, 120]
    held = {one["name"] for one in result["parameters"] if one["held_because"] == "you gave it"}
    assert held == {"beta", "alpha", "base_spend"}


def test_a_model_that_loses_to_the_average_says_so_in_every_result(flat):
    result = call("calibrate", market=flat)
    assert not result["beats_average"]
    assert "does not beat" in result["verdict"]
    assert {"weak_fit", "few_stores"} <= codes(result)
    assert "weak_fit" in codes(call("what_if", market=flat))


def test_odd_stores_are_left_out_or_named_and_new_sales_make_a_fit_stale(tmp_path):
    market = str(small_chain(tmp_path / "odd"))
    call("apply_calibration", market=market, **ONE_REACH)
    rows = read_rows(tmp_path / "odd" / "stores.csv")
    recently = date.today() - timedelta(days=100)
    rows[0] |= {"opened": recently.isoformat()}
    rows[1] |= {"months": 7}
    rows[2] |= {"sales": ""}
    rows[3] |= {"lon": -80, "lat": 30}
    rows[4] |= {"sales": int(rows[4]["sales"]) * 9}
    write_rows(tmp_path / "odd" / "stores.csv", rows)
    assert "stale_fit" in codes(call("what_if", market=market))

    result = call("calibrate", market=market, **ONE_REACH)
    assert {store["id"]: store["reason"] for store in result["left_out"]} == {
        "s000": "open under a year",
        "s001": "open under a year",
        "s002": "no sales given",
        "s003": "outside the market, or no demand in reach",
    }
    assert {"stores_left_out", "outlying_stores"} <= codes(result)
    later = (recently + timedelta(days=364)).isoformat()
    result = call("calibrate", market=market, leave_out=["s004"], sales_until=later, **ONE_REACH)
    assert {store["id"] for store in result["left_out"]} == {"s001", "s002", "s003", "s004"}
    assert "outlying_stores" not in codes(result)
    with pytest.raises(InputError, match="s999"):
        call("calibrate", market=market, leave_out=["s999"])


def test_a_lead_that_may_be_luck_is_flagged(tmp_path):
    noisy_sales(tmp_path / "noisy")
    result = call("calibrate", market=str(tmp_path / "noisy"), **ONE_REACH)
    assert {"narrow_lead", "simple_rule_as_good"} <= codes(result)
    assert "may be luck" in result["verdict"]


def test_a_chain_without_sales_is_told_how_to_add_them():
    with pytest.raises(InputError, match=r"no sales given: 5.*candy import stores"):
        call("calibrate")
