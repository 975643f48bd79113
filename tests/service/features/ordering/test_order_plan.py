"""`candy orders`, from a market's files to the workbook."""

import re
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest

from candy_engine.errors import InputError
from candy_engine.forecasting.horizon import Horizon
from candy_engine.forecasting.learning.pattern import Pattern
from candy_engine.forecasting.need import need_of
from candy_engine.forecasting.replenishment.items import Item, Terms
from candy_engine.forecasting.replenishment.plan import plan_orders, weeks_to_forecast
from candy_engine.model.outcome import run_market
from service import call
from service.cli.main import main
from service.core.builds import current_build
from tests.support.histories import MONDAY, history_of, rows_of, weekly_sales
from tests.support.markets import bakery, copy_of_atlanta
from tests.support.results import codes
from warehouse.market.home import find_market

START = {"start_date": "2027-08-30", "runs": 200}
HEADER = "supplier,category,lead_time_days,case_value"
IDS, YEARLY = [f"b{n}" for n in range(8)], np.linspace(4e5, 9e5, 8)


def market_with(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return str(folder)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """A chain with no centers, and three years of history."""
    folder = bakery(tmp_path_factory.mktemp("orders") / "simulated")
    stores = [f"{id_},{-93.7 + n / 80},41.52" for n, id_ in enumerate(IDS)]
    rows_of(weekly_sales(YEARLY, 156), IDS).write_parquet(folder / "history.parquet")
    suppliers = f"{HEADER},min_cases\nMill,*,14,40,100"
    return market_with(folder, stores="\n".join(["id,lon,lat", *stores]), suppliers=suppliers)


def test_a_plan_for_95_percent_reaches_it_on_fresh_runs(simulated):
    plan = call("order_plan", market=simulated)
    assert plan["start_date"] == str(MONDAY + timedelta(weeks=156))
    assert 0.93 <= plan["service_level"] <= 0.97 < plan["fill_rate"]
    assert plan["unrevised_service_level"] < plan["service_level"]
    assert {line["dc"] for line in plan["orders"]} == {None}


def test_plans_for_95_percent_reach_it_against_the_chains_that_they_learned_from(simulated):
    """One history's luck moves its own level by a few points, so the mean of several is held."""
    outcome = run_market(current_build(find_market(simulated), print).market)
    item = Item(0, 0, Terms(supplier="Mill", lead_time_days=14, case_value=40, min_cases=100))
    levels = []
    for seed in range(12):
        past = 156 + 4 * seed
        pattern = Pattern(history_of(weekly_sales(YEARLY, past, seed=seed), IDS))
        need = need_of(outcome, Horizon(weeks=weeks_to_forecast(13, 2)), pattern)
        plan = plan_orders([item], need, outcome.capacity, 13, runs=500)
        futures = (weekly_sales(YEARLY, past + 15, seed=100 * seed + n + 20) for n in range(40))
        true = np.array([sales[:, past:].sum(axis=0) for sales in futures])
        bread = need.mean[0, 0, 0] / need.mean[0].sum()
        levels.append(plan.tried_on(true[..., None] * bread).level)
    assert 0.93 <= np.mean(levels) <= 0.97


def test_building_ahead_meets_the_peaks_that_a_forecast_without_stock_loses():
    plan = call("order_plan", **START, demand_cv=0)
    forecast = call("forecast_orders", start_date=START["start_date"], outage_probability=0, runs=1)
    assert forecast["lost_to_peaks"] > 50_000
    assert (plan["lost_to_capacity"], plan["service_level"]) == (0, 1)
    east = [o for o in plan["orders"] if (o["dc"], o["category"]) == ("dc-east", "traditional")]
    assert max(line["value"] for line in east) == 320_000 // 120 * 120
    assert any(line["build_ahead"] for line in east)


def test_a_scenario_and_a_service_level_apply():
    def cases(**more):
        plan = call("order_plan", **START, **more)
        return sum(one["cases"] for one in plan["suppliers"]), plan["service_level"]

    (usual, _), (_, level) = cases(), cases(service_level="99%")
    store = {"add": [{"lon": -84.6, "lat": 33.6}]}
    assert level == pytest.approx(0.99, abs=0.01)
    assert usual < cases(**store, opening_date="2027-10-18")[0] < cases(**store)[0]


def test_changes_of_year_2_leave_the_first_weeks_orders_alone():
    more = {"dc": "dc-east", "category": "traditional", "weekly": 200_000}
    later = {
        "add": [{"lon": -84.6, "lat": 33.6, "year": 2}],
        "exits": [{"id": "s2", "year": 2}],
        "add_capacity": [more | {"year": 2}],
    }
    today, planned, at_once = (
        call("order_plan", **START, demand_cv=0, **changes)["orders"]
        for changes in ({}, later, {"add_capacity": [more]})
    )
    assert [line["cases"] for line in planned] == [line["cases"] for line in today]
    assert at_once != today


@pytest.mark.parametrize(("asked", "week"), [({}, None), ({"start_week": 40}, 40)])
def test_with_no_history_it_begins_on_the_coming_monday(asked, week):
    first = date.fromisoformat(call("order_plan", weeks=1, runs=200, **asked)["start_date"])
    assert first.weekday() == 0
    assert -1 <= (first - date.today()).days < (371 if week else 7)
    assert week in (None, first.isocalendar().week)


def test_rows_find_their_centers_and_stock_is_counted_in_cases(tmp_path):
    market = market_with(
        copy_of_atlanta(tmp_path / "stocked"),
        suppliers=f"{HEADER},dc,case_cost\nAll,*,7,100,,50\nWest,Traditional,10,100,DC-WEST,40\n"
        "Sur,Latin American,7,100,,\n",
        stock="dc,category,on_hand_cases,on_hand_value,on_hand_cost,on_order_cases,due\n"
        "Norcross,traditional,10,,,700,2027-09-07\nNorcross,traditional,,,500,,\n"
        "dc-west,traditional,,,4000,,\n,latam,,900,,,\n",
    )
    plan = call("order_plan", market=market, **START)
    assert {(i["dc"], i["category"]): (i["supplier"], i["on_hand"]) for i in plan["items"]} == {
        ("dc-east", "traditional"): ("All", 20),
        ("dc-east", "specialty:latam"): ("Sur", 9),
        ("dc-east", "specialty:eastasia"): ("All", 0),
        ("dc-west", "traditional"): ("West", 100),
    }
    west = next(line for line in plan["orders"] if line["supplier"] == "West")
    assert (west["order_date"], west["arrival_date"]) == ("2027-08-30", "2027-09-09")
    assert (west["value"], west["cost"]) == (west["cases"] * 100, west["cases"] * 40)
    east = {"dc": "dc-east", "category": "traditional"}.items()
    week = next(w for w in plan["weeks"] if east <= w.items() and w["date"] == "2027-09-13")
    line = next(o for o in plan["orders"] if east <= o.items() and o["order_date"] == "2027-09-06")
    assert week["arriving"] == line["cases"] + 700
    assert plan["lost_before_delivery"] > 200_000
    assert 0.93 <= plan["service_level"] <= 0.97


def test_suppliers_may_come_before_the_history_that_names_their_categories(tmp_path):
    folder = bakery(tmp_path / "early")
    market = market_with(folder, suppliers=f"{HEADER}\nMill,rye,7,40\nMill,Wheat,7,30")
    with pytest.raises(InputError, match=r"no category 'rye', 'Wheat' \(it has bread, cake"):
        call("order_plan", market=market)
    rows = rows_of(weekly_sales([5e5], 20), ["b1"])
    rows = rows.join(type(rows)({"category": ["Rye", "Wheat"]}), how="cross")
    rows.write_parquet(folder / "history.parquet")
    plan = call("order_plan", market=market, runs=200)
    assert [one["category"] for one in plan["items"]] == ["Rye", "Wheat"]


def test_a_folders_own_lists_of_those_names_stop_nothing(tmp_path):
    market = market_with(
        bakery(tmp_path / "older"),
        suppliers="name,phone\nMill,555-0100",
        stock="sku,category,on_hand_cases\n17,bread,-4",
    )
    assert {"suppliers_not_read", "stock_not_read"} <= codes(call("what_if", market=market))
    with pytest.raises(InputError, match="candy import suppliers"):
        call("order_plan", market=market)


def test_a_slip_in_the_markets_own_file_is_named_by_its_line(tmp_path):
    market = market_with(bakery(tmp_path / "slip"), suppliers=f"{HEADER}\nMill,bread,7,-3")
    with pytest.raises(InputError, match=r"suppliers\.csv: line 2: a case's value"):
        call("order_plan", market=market)


@pytest.mark.parametrize(
    ("column", "least", "said"),
    [
        ("min_cases", 30, "is 30 cases, for bread.* only 25 in a week"),
        ("supplier_min_dollars", 1200, r"is \$1,200, for bread.* only \$1,000 in a week"),
    ],
)
def test_a_minimum_that_no_week_has_room_for_is_refused(tmp_path, column, least, said):
    market = market_with(
        bakery(tmp_path / "tight"),
        centers="id,lon,lat,bread\nwest,-93.7,41.5,1000",
        suppliers=f"{HEADER},{column}\nMill,bread,7,40,{least}",
    )
    with pytest.raises(InputError, match=f"from Mill {said}"):
        call("order_plan", market=market)


def test_the_examples_suppliers_go_with_its_chain(tmp_path):
    folder = copy_of_atlanta(tmp_path / "mine")
    market = market_with(folder, stores="name,lon,lat,sales\nElm,-84.3,33.8,900000")
    with pytest.raises(InputError, match="no suppliers of its own"):
        call("order_plan", market=market)
    (file := tmp_path / "shops.csv").write_text("name,lon,lat\nElm,-84.3,33.8")
    assert main(["import", "stores", str(file), "--market", market]) == 0
    assert not (folder / "suppliers.csv").exists()


def test_each_supplier_gets_a_sheet_of_its_own_orders(tmp_path, capsys):
    names = ["=1+1", "Summary", "A/B: " + "long " * 9 + "one", "A/B: " + "long " * 9 + "two"]
    (file := tmp_path / "vendors.csv").write_text(
        "Vendor,Category,DC,Lead time (weeks),Case value,Case cost\n"
        f"{names[0]},traditional,dc-east,2,120,66.25\n{names[1]},traditional,dc-west,2,120,\n"
        f"{names[2]},latam,,3,90,50\n{names[3]},eastasia,,6,80,44\n"
    )
    market, path = ["--market", str(copy_of_atlanta(tmp_path / "sent"))], tmp_path / "orders.xlsx"
    assert main(["import", "suppliers", str(file), *market]) == 0
    assert main(["orders", *market, "--start-date", "2027-08-30", "--export", str(path)]) == 0
    assert re.search(r"Order on Monday 2027-08-30: [\d,]+ cases", capsys.readouterr().out)

    book = openpyxl.load_workbook(path)
    long = "A B long long long long long lo"
    tabs = ["orders", "summary", "=1+1", "Summary (2)", long, long[:27] + " (2)"]
    assert book.sheetnames[:6] == tabs
    _, *totals, whole = book["summary"].values
    for name, sheet, total in zip(names, book.worksheets[2:], totals, strict=False):
        header, *rows = sheet.values
        assert {row[0] for row in rows} == {name}
        assert sheet["A2"].data_type == "s"
        assert rows[0][1:3] == ("Order", datetime(2027, 8, 30))
        has_cost = name != "Summary"
        assert ("at cost" if has_cost else "at our selling prices") in header[-1]
        assert sum(row[-1] for row in rows) == pytest.approx(total[3 if has_cost else 4])
    assert whole[2] == sum(row[5] for row in list(book["orders"].values)[1:])
