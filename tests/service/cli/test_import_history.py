"""`candy import history`, and what the rest of a market makes of it."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from service import call
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.files import saved, users_files
from tests.support.histories import rows_of
from tests.support.markets import tiny
from tests.support.prerequisites import sample
from tests.support.sales_files import days, long, steady

WEEKS = days(60)
OAK_CLOSES = long(steady(WEEKS, ["s1"]) + steady(WEEKS[:40], ["s2"]))


@pytest.fixture
def town(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_MARKET", str(folder := tiny(tmp_path / "town")))
    return folder


def query(sql):
    return [list(row) for row in call("run_sql", query=sql)["rows"]]


def caveats():
    return {one["code"]: one["message"] for one in call("describe_market")["caveats"]}


def test_a_history_is_imported_added_to_and_undone(run, town):
    before, file = users_files(town), saved(town, "sales.csv", long(steady(WEEKS, ["s1", "Oak"])))
    assert run("import", "history", file, "--dry-run", "--json")["good_rows"] == 120
    assert users_files(town) == before
    assert "Imported 120 rows of sales history" in run("import", "history", file)
    first = users_files(town)
    week = saved(town, "week.csv", long(steady(days(61)[-1:], ["s1", "s2"], 1500)))
    assert "Added 2 rows of sales history" in run("import", "history", week, "--append")
    assert query("SELECT count(*), sum(sales), max(days) FROM history") == [[122, 123_000, 7]]
    assert query("SELECT count(*), max(week) FROM weekly_history") == [[122, "2024-02-26"]]
    assert query("SELECT DISTINCT sales, months FROM stores") == [[52_500, 12]]
    assert "Sales history: 2 stores, by week, from 2023-01-02 to 2024-03-03" in run("describe")
    run("market", "undo")
    assert users_files(town) == first


def test_a_fit_learns_from_the_history_where_the_stores_have_no_sales(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDY_MARKET", str(folder := small_chain(tmp_path / "chain", stores=12)))
    stores = read_rows(folder / "stores.csv")
    yearly = {store["id"]: float(store.pop("sales")) for store in stores}
    write_rows(folder / "stores.csv", stores)
    weekly = np.array([*yearly.values()])[:, None] / 52 * np.ones(80)
    weekly[0, 50:], weekly[1, :60] = np.nan, np.nan
    rows_of(weekly, list(yearly)).write_parquet(file := tmp_path / "sales.parquet")
    run("import", "history", file)
    fit = call("calibrate", leave_out=["s000"])
    fitted = {store["id"]: store["actual"] for store in fit["stores"]}
    assert fitted == pytest.approx({id_: yearly[id_] for id_ in list(yearly)[2:]})


def test_a_closed_store_leaves_the_model_and_what_names_it_still_works(run, town):
    (town / "customers.csv").write_text("store_id,geoid,visits\ns1,z1,5\ns2,z2,7\n")
    call("save_scenario", name="shut", remove=["s2"])
    run("import", "history", saved(town, "sales.csv", OAK_CLOSES))
    for scenario in (None, "shut"):
        assert [one["id"] for one in call("store_performance", scenario=scenario)["stores"]] == [
            "s1"
        ]
    assert "s2 (2023-10-08)" in caveats()["history_closed_stores"]
    assert query("SELECT store_id FROM customers") == [["s1"]]

    listed = "id,lon,lat,Status\ns1,-84.38,33.76,\ns2,-84.35,33.78,Open\n"
    run("import", "stores", saved(town, "list.csv", listed))
    assert query("SELECT id FROM stores") == [["s1"], ["s2"]]


def test_files_of_the_users_own_named_history_do_not_stop_a_market(town):
    (town / "history.csv").write_text("year,event\n1998,founded\n")
    pl.DataFrame({"year": [1998]}).write_parquet(town / "history.parquet")
    assert "lacks store_id, date or sales" in caveats()["history_not_read"]
    assert query("SELECT count(*) FROM history") == [[0]]


def test_the_builds_check_names_a_row_that_another_program_wrote(run, town):
    rows = {"store_id": "s1", "date": WEEKS[:2], "sales": [5, float("inf")]}
    pl.DataFrame(rows, strict=False).write_parquet(town / "history.parquet")
    assert "store s1 on 2023-01-09 are not a finite number" in run("stores", exits=2)


@pytest.mark.acceptance
def test_the_sales_of_a_whole_state_serve_two_of_its_stores(run, town):
    file = sample("iowa_weekly_2012_2019.parquet")
    (town / "stores.csv").write_text("id,lon,lat\n4051,-84.38,33.76\n4069,-84.35,33.78\n")
    assert "2,307 stores that the market lacks" in run("import", "history", file)
    year = pl.read_parquet(file).filter(
        pl.col("store_id").cast(pl.String) == "4051", pl.col("week") > date(2018, 12, 30)
    )
    assert query("SELECT sales FROM stores")[0] == [pytest.approx(year["sales"].sum())]
