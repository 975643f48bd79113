"""`backtest`, and what openings and stated impacts do to a market's fit."""

from datetime import date, timedelta

import numpy as np
import openpyxl
import polars as pl
import pytest

from candy_engine.errors import InputError
from service import call
from service.cli.main import main
from tests.support.browser import chromium, open_tab
from tests.support.chains import read_rows, small_chain, text_for_assistants, write_rows
from tests.support.histories import MONDAY, rows_of
from tests.support.openings import small, two_openings
from tests.support.results import codes

CHAIN = small()
FIRST, SECOND = (int(week) for week in CHAIN.opened[-2:])
PREDICTED = ("as_of", "predicted", "low", "high", "chain_average", "substitution")


def day(week):
    return str(MONDAY + timedelta(weeks=week))


@pytest.fixture
def market(shared_builds, tmp_path):
    return shared_builds.copy(two_openings, tmp_path / "chain")


def rewrite(market, sales):
    rows_of(sales, CHAIN.ids).write_parquet(market / "history.parquet")


def candy(*words):
    return main(list(map(str, words)))


def test_what_came_after_a_date_changes_no_prediction_made_at_it(market):
    def predictions():
        found = call("backtest", market=str(market), origins=[day(SECOND)])
        (origin,) = found["orders"]["origins"]
        made = {
            "orders": [[week[key] for key in ("mean", "p10", "p90")] for week in origin["weeks"]],
            "openings": [[one[key] for key in PREDICTED] for one in found["openings"][:2]],
            "losses": {(n["opening"], n["id"]): n["predicted"] for n in found["neighbours"]},
        }
        return made, (origin["weeks"][0]["actual"], found["openings"][1]["first_year"])

    # A column that predicts sales, which must not be lost with a store that closes later.
    stores = read_rows(market / "stores.csv")
    parking = np.nansum(CHAIN.sales[:, :52], axis=1) // 1e4
    write_rows(
        market / "stores.csv", [s | {"parking": n} for s, n in zip(stores, parking, strict=True)]
    )
    write_rows(market / "candidates.csv", [{"lon": -95, "lat": 41, "parking": 30}])
    before, happened = predictions()
    assert before["openings"][1][0] == day(SECOND)
    assert before["losses"]
    assert before["openings"][1][-1] != 0.35  # it had learned from the first opening

    sales = CHAIN.sales.copy()
    later = sales[:, SECOND:]
    later *= np.random.default_rng(0).lognormal(0.5, 0.6, later.shape)
    later[-1, 0] *= 20
    later[3, 4:] = later[:, 20:23] = np.nan  # a closing, and a gap
    rewrite(market, sales[:, :-5])
    call("apply_calibration", market=str(market), beta=2.5)
    after, happened_instead = predictions()
    assert after == before
    assert all(one != other for one, other in zip(happened, happened_instead, strict=True))


@pytest.mark.acceptance
def test_the_command_shows_and_exports_and_draws_it(market, tmp_path, capsys):
    stores = read_rows(market / "stores.csv")
    stores[-1]["name"] = name = "</title><script>alert(1)</script>"
    write_rows(market / "stores.csv", stores)
    page, book = tmp_path / "page.html", tmp_path / "test.xlsx"
    assert not candy("backtest", "--market", market, "--plot", page, "--export", book)
    said = " ".join(" ".join(capsys.readouterr()).split())
    assert "With only 2 openings to score" in said
    assert "today's census" in said
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(book)}
    assert sheets["weeks"][0] == ("origin", "date", "mean", "p10", "p90", "actual")
    assert [row[0] for row in sheets["openings"]] == ["id", "015", "016"]
    with chromium() as browser, open_tab(browser, page.as_uri()) as tab:
        drawn = [
            tab.page.locator(f"#{plot} circle").count()
            for plot in ("bands", "first-years", "losses")
        ]
        assert drawn == [len(sheets["weeks"]) - 1, 2, len(sheets["neighbours"]) - 1]
        assert name in tab.page.inner_text("main")
        assert not tab.errors
        assert not tab.blocked


@pytest.mark.acceptance
def test_a_move_is_listed_and_not_scored(market):
    sales = CHAIN.sales.copy()
    sales[0, FIRST:] = np.nan
    rewrite(market, sales)
    found = call("backtest", market=str(market), origins=[day(SECOND)])
    moved, opened = found["openings"]
    assert (moved["replaces"], moved["predicted"], moved["scored"]) == ("000", None, False)
    assert moved["note"] == "a move or a new number of Store 000"
    assert opened["scored"]
    assert {one["opening"] for one in found["neighbours"]} == {"016"}


def test_six_months_say_what_they_cannot_show(market, tmp_path):
    rewrite(market, CHAIN.sales[:, FIRST - 13 : FIRST + 13])
    found = call("backtest", market=str(market))
    assert {"short_backtest", "few_openings"} <= codes(found)
    assert not found["first_years"]
    assert "under a year of history before it" in found["openings"][0]["note"]
    assert found["neighbours"][0]["predicted"] is None
    assert not candy("backtest", "--market", market, "--plot", tmp_path / "page.html")
    with pytest.raises(InputError, match="needs 13 weeks of sales before it"):
        call("backtest", market=str(market), origins=[day(2)])


@pytest.mark.acceptance
def test_a_month_is_not_known_until_it_is_over(market):
    def predictions(factor):
        later = pl.col("date") >= date(2021, 6, 1)
        months.with_columns(
            pl.col("sales") * pl.when(later).then(factor).otherwise(1)
        ).write_parquet(market / "history.parquet")
        found = call("backtest", market=str(market), origins=["2021-06-01"])
        return found["orders"]["origins"][0]["weeks"][0]["mean"], found["openings"][1]["predicted"]

    weeks = rows_of(CHAIN.sales, CHAIN.ids)
    months = weeks.group_by("store_id", pl.col("date").dt.truncate("1mo")).agg(pl.sum("sales"))
    stores = read_rows(market / "stores.csv")
    write_rows(market / "stores.csv", [*stores[:-1], stores[-1] | {"opened": "2021-06-20"}])
    assert predictions(1.0) == predictions(3.0)


def test_a_market_needs_a_history():
    with pytest.raises(InputError, match="candy import history"):
        call("backtest")


@pytest.mark.acceptance
def test_a_fit_goes_stale_with_its_openings_and_not_with_every_week(market):
    def changed(sales):
        rewrite(market, sales)
        caveats = call("what_if", market=str(market))["caveats"]
        return [one["message"].split(".")[0] for one in caveats if one["code"] == "stale_fit"]

    rewrite(market, CHAIN.sales[:, :-16])
    fit = call("apply_calibration", market=str(market), max_km=12)
    assert fit["params"]["substitution"] > 0.4
    assert fit["next_door_basis"] == "openings"
    shown = fit["openings"]
    assert shown["loss"] == pytest.approx(shown["modelled"], abs=2.5 * shown["standard_error"])
    assert {one["opened"] for one in fit["impacts"]} == {day(FIRST), day(SECOND)}
    assert "That rests on past openings" in text_for_assistants(
        "calibrate", market=str(market), saved=True
    )

    assert changed(CHAIN.sales[:, :-15]) == []
    assert changed(CHAIN.sales) == ["Changed since the saved fit: openings, history"]
    restated = CHAIN.sales[:, :-16].copy()
    restated[0, FIRST + 5] *= 2
    assert changed(restated) == ["Changed since the saved fit: openings"]


@pytest.mark.acceptance
def test_an_impact_is_stated_with_no_history(tmp_path, capsys):
    market = small_chain(tmp_path / "town", stores=12)
    arguments = {"market": str(market), "max_km": 12}
    plain = call("apply_calibration", **arguments)
    assert not {"openings", "impacts"} & plain.keys()
    assert not {"openings", "impacts", "history"} & set(
        (market / "market.toml").read_text().split()
    )

    for setting, problem in {
        "impacts.s001.s99=12%": "ids of two open stores",
        "impacts.s001.s002=12": "0.12 is 12%",
        "impacts.s001.s002=-12%": "from 0 to under 1",
        "impacts.s001.s001=12%": "one store twice",
        "impacts.s001=12%": "impacts.NEW.OLD=12%",
    }.items():
        assert candy("market", "set", setting, "--market", market)
        assert problem in " ".join(capsys.readouterr().err.split())

    assert not candy("market", "set", "impacts.s001.s002=90%", "--market", market)
    assert "stale_fit" in codes(call("what_if", market=str(market)))
    fit = call("calibrate", **arguments)
    assert [(one["opened"], one["loss"]) for one in fit["impacts"]] == [(None, pytest.approx(0.9))]
    (unmet,) = (one["message"] for one in fit["caveats"] if one["code"] == "impact_not_met")
    assert "no substitution can" in unmet

    write_rows(market / "stores.csv", read_rows(market / "stores.csv")[2:])
    with pytest.raises(InputError, match=r"`candy market set impacts\.s001\.s002=` removes it"):
        call("calibrate", **arguments)
    assert not candy("market", "set", "impacts.s001.s002=", "--market", market)
    assert "impacts" not in call("calibrate", **arguments)
