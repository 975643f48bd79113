"""`forecast_orders` on a market with a history, as a user reaches it."""

import shutil
from datetime import date, timedelta

import numpy as np
import pytest

from service import call
from service.cli.main import main
from tests.support.histories import MONDAY, rows_of, season, weekly_sales
from tests.support.markets import copy_of_atlanta
from tests.support.results import codes

IDS = ["s1", "s2", "s3", "s4", "s5"]
YEARLY = np.array([9, 8, 7, 6, 5]) * 1e5
WEEKS = 156
NEW = {"lon": -84.36, "lat": 33.92}
ROOMY = [{"dc": dc, "factor": 10} for dc in ("dc-east", "dc-west")]
STEADY = {"outage_probability": 0, "weeks": 52, "capacity_scale": ROOMY}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = copy_of_atlanta(tmp_path_factory.mktemp("forecast") / "mine")
    sales = weekly_sales(YEARLY, WEEKS, opened=[40, 70, -999, -999, -999])
    rows_of(sales, IDS).write_csv(file := folder.parent / "sales.csv")
    assert main(["import", "history", str(file), "--market", str(folder)]) == 0
    return folder


def totals(result):
    by_date = {}
    for row in result["weeks"]:
        by_date[row["date"]] = by_date.get(row["date"], 0) + row["mean"]
    return by_date


def true_weeks():
    days = [MONDAY + timedelta(weeks=WEEKS + n) for n in range(52)]
    return {day.isoformat(): YEARLY.sum() / 52 * season(day) for day in days}


def test_the_history_sets_the_weeks_and_the_level_and_replaces_the_examples_season(market):
    result = call("forecast_orders", market=str(market), **STEADY)
    assert totals(result) == pytest.approx(true_weeks(), rel=0.12)
    assert result["orders_p10"] < sum(true_weeks().values()) < result["orders_p90"]
    assert all(row["p10"] < row["mean"] < row["p90"] for row in result["weeks"])
    assert {week["typed"] for week in result["learned"]["season"]} == {None}
    assert not codes(result) & {"steady_demand", "example_spend", "season_unsure"}
    used = call("run_sql", market=str(market), query="SELECT factor FROM season")["rows"]
    learned = [week["learned"] for week in result["learned"]["season"]]
    assert [factor for (factor,) in used] == pytest.approx(learned)


def test_peaks_are_those_of_the_learned_season_in_a_what_if(market):
    learned = call("forecast_orders", market=str(market))["learned"]["season"]
    tight = [{"dc": "dc-west", "factor": 0.1}]
    loads = call("what_if", market=str(market), capacity_scale=tight)["centers"]
    load = next(one for one in loads if one["dc"] == "dc-west" and one["fill"] < 1)
    assert load["fill"] / load["peak_fill"] == pytest.approx(max(w["learned"] for w in learned))


def test_a_new_store_adds_nothing_before_its_date_and_then_more_and_more(market):
    before = totals(call("forecast_orders", market=str(market), **STEADY))
    opens = date(2022, 3, 2)
    after = totals(
        call("forecast_orders", market=str(market), add=[NEW], opening_date=opens, **STEADY)
    )
    gains = np.array([after[day] / before[day] - 1 for day in before])
    assert gains[:8] == pytest.approx(0, abs=1e-9)
    assert 0 < gains[8] < 0.75 * gains[-1]


def test_typed_settings_win_and_stand_beside_the_learned_ones(market, tmp_path, capsys):
    mine = ["--market", str(shutil.copytree(market, tmp_path / "typed"))]
    typed = ["trade.season=", "trade.season.20=3", "trade.growth=10%", "trade.ramp.1-6=0.2"]
    assert main(["market", "set", *typed, *mine]) == 0
    result = call("forecast_orders", market=mine[1], demand_cv=0.3, **STEADY)
    means, learned = list(totals(result).values()), result["learned"]
    assert means[19] / means[18] == pytest.approx(3, rel=0.02)
    assert means[51] / means[25] == pytest.approx(1.1**0.5, rel=0.01)
    assert learned["growth"] == {"learned": pytest.approx(0, abs=0.03), "typed": 0.1}
    assert learned["demand_cv"] == {"learned": pytest.approx(0.06, abs=0.02), "typed": 0.3}
    assert learned["ramp"][2] == {"month": 3, "learned": pytest.approx(0.6, abs=0.1), "typed": 0.2}
    assert "season_differs" in codes(result)
    capsys.readouterr()
    assert main(["forecast", *mine]) == 0
    assert "+10.0%" in capsys.readouterr().out


def test_a_plans_orders_start_after_the_history(market, capsys):
    assert main(["plan", "--budget", "1.5M", "--effort", "quick", "--market", str(market)]) == 0
    assert "2022-01-03" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--growth", "3"], "growth should be less than or equal to 0.99"),
        (["--start-date", "3/1/2027"], "should be a date such as 2027-03-01"),
    ],
)
def test_a_percentage_or_a_date_in_another_form_is_refused(flags, message, capsys):
    assert main(["forecast", *flags]) == 2
    assert message in capsys.readouterr().err
