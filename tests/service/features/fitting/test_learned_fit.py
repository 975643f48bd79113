"""A saved fit with attributes, customers and anchors, in every result that rests on it."""

import math
from pathlib import Path

import numpy as np
import pytest

from candy_engine import InputError
from service import call
from tests.support.chains import (
    NESTED,
    crow_km,
    flows,
    read_rows,
    small_chain,
    store_rows,
    town,
    write_rows,
)
from tests.support.flawed_markets import ONE_REACH, chain_with_attributes
from tests.support.results import codes

YOUNG = "s000"


@pytest.fixture(scope="module")
def market(shared_builds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned") / "town"
    return str(shared_builds.copy(chain_with_attributes, folder))


@pytest.fixture(scope="module")
def sold(market):
    rows = read_rows(Path(market, "stores.csv"))
    return {row["id"]: int(row["sales"]) for row in rows if row["id"] != YOUNG}


@pytest.fixture(scope="module")
def sites(market):
    return {site["id"]: site for site in call("evaluate_sites", market=market)["sites"]}


@pytest.fixture(scope="module")
def fit(market):
    return call("calibrate", market=market, saved=True)


def revenue(market, **scenario):
    stores = call("what_if", market=market, **scenario)["stores"]
    return {store["id"]: store["revenue"] for store in stores}


@pytest.mark.acceptance
def test_a_column_that_only_stores_have_is_used_only_if_asked_for(market, fit):
    def kept(result):
        return {one["column"]: one["kept"] for one in result["effects"] if one["column"]}

    assert fit["saved"]
    assert kept(fit) == {"parking": True, "drive_through": True}
    [drive] = [one for one in fit["effects"] if one["column"] == "drive_through"]
    assert drive["pull"] == pytest.approx(math.expm1(0.4), rel=0.3)
    asked = call("calibrate", market=market, attributes=["Staff"], **ONE_REACH)
    assert kept(asked) == {"staff": True}
    with pytest.raises(InputError, match=r"stuff.*staff"):
        call("calibrate", market=market, attributes=["stuff"])


def test_stores_sell_what_they_sold_in_every_table_closure_and_order(market, sold):
    today = revenue(market)
    assert {id_: today[id_] for id_ in sold} == pytest.approx(sold)
    assert revenue(market, substitution=0.7) == pytest.approx(today)
    query = "SELECT store_id, sum(revenue) FROM {} GROUP BY ALL"
    for table in ("store_revenue", "flows"):
        rows = call("run_sql", market=market, query=query.format(table))["rows"]
        assert dict(rows) == pytest.approx(today)
    closed = call("what_if", market=market, remove=["s007"])
    others = [store for store in closed["stores"] if store["id"] != "s007"]
    gained = sum(store["revenue"] - today[store["id"]] for store in others)
    assert closed["closed_stores"][0]["captured"] == pytest.approx(sold["s007"])
    assert 0 < gained < sold["s007"]
    assert closed["change"]["revenue"] == pytest.approx(gained - sold["s007"])
    orders = call("forecast_orders", market=market, weeks=52, runs=10, outage_probability=0)
    assert orders["expected_orders"] == pytest.approx(sum(today.values()))


def test_a_store_with_part_of_a_year_is_predicted_as_a_site_is(market):
    query = (
        f"SELECT actual_sales, pull_factor, revenue FROM store_revenue WHERE store_id = '{YOUNG}'"
    )
    [[actual, factor, modelled]] = call("run_sql", market=market, query=query)["rows"]
    assert (actual, factor) == (None, 1)
    assert modelled > 100_000


@pytest.mark.parametrize("given", [{}, {"substitution": 0.7}])
@pytest.mark.parametrize("own", [False, True])
def test_a_plans_gain_is_that_of_opening_its_picks(market, own, given):
    asked = {"market": market, **given}
    plan = call("find_sites", **asked, budget=1e6, imported_candidates=own)
    assert len(plan["picks"]) == 2
    opened = call("what_if", **asked, add=plan["add"])
    assert plan["gain"] == pytest.approx(opened["change"]["revenue"])
    assert plan["gain"] <= plan["bound"] + 0.05
    first, second = plan["add"]
    [one] = call("evaluate_sites", **asked, sites=[first])["sites"]
    [other] = call("evaluate_sites", **asked, sites=[second], add=[first])["sites"]
    assert plan["gain"] == pytest.approx(one["net_new_sales"] + other["net_new_sales"])


def test_drivers_multiply_our_usual_store_into_a_sites_figure(market, sites):
    query = "SELECT geomean(predicted_sales) FROM store_revenue"
    [[usual]] = call("run_sql", market=market, query=query)["rows"]
    by_site = {
        id_: {one["name"]: 1 + one["effect"] for one in site["drivers"]}
        for id_, site in sites.items()
    }
    for id_, drivers in by_site.items():
        assert usual * math.prod(drivers.values()) == pytest.approx(sites[id_]["captured"])
    lift = by_site["drive"]["Drive through"] / by_site["plain"]["Drive through"]
    assert lift == pytest.approx(sites["drive"]["sales"] / sites["plain"]["sales"], rel=0.02)
    assert lift > 1.3
    assert "Parking" not in by_site["untold"]


def test_a_site_that_is_unlike_ours_or_lacks_a_column_gets_a_wider_range(fit, sites):
    width = {id_: site["sales_high"] / site["sales_low"] for id_, site in sites.items()}
    assert width["plain"] == pytest.approx(fit["range_high"] / fit["range_low"], rel=0.02)
    assert min(width["untold"], width["vast"]) > 1.2 * width["plain"]
    assert [sites[id_]["unlike_in"] for id_ in ("plain", "untold", "vast")] == [[], [], ["Parking"]]


def test_the_range_of_net_new_sales_adds_the_doubt_about_substitution(fit, sites):
    assert fit["next_door_basis"] == "prior"
    assert fit["next_door_loss_low"] < fit["next_door_loss"] < fit["next_door_loss_high"]
    for site in sites.values():
        net = site["net_new_sales"]
        assert 0 < site["net_new_sales_low"] / net < site["sales_low"] / site["sales"]
        assert site["net_new_sales_high"] / net > site["sales_high"] / site["sales"]


def test_travel_times_and_customers_are_fitted_to(tmp_path):
    def by_road(points, others):
        """Crossing the river triples a trip."""
        across = (points[:, :1] < -93.6) != (others[:, 0] < -93.6)
        return crow_km(points, others) * np.where(across, 3, 1)

    folder, truth = small_chain(tmp_path / "river"), NESTED | {"beta": 1.9, "substitution": 0.6}
    zones, ours, rivals, _ = town(24, 0, seed=1)
    dollars = flows(zones, zones[:, 2] * 300, ours, rivals, truth, km_to=by_road)
    write_rows(folder / "stores.csv", store_rows(ours, dollars.sum(axis=0)))
    for name in ("zones", "competitors"):
        rows = enumerate(read_rows(folder / f"{name}.csv"))
        write_rows(folder / f"{name}.csv", [{"id": f"{name[0]}{n:03}"} | row for n, row in rows])
    trips = [
        {"zone": f"z{zone:03}", "to": f"{kind}{at:03}", "km": km}
        for kind, ends in {"s": ours, "c": rivals}.items()
        for (zone, at), km in np.ndenumerate(by_road(zones, ends))
    ]
    write_rows(folder / "travel.csv", trips)
    visits = np.random.default_rng(0).poisson(2000 * dollars / dollars.sum(axis=0))
    rows = [
        {"store_id": f"s{store:03}", "geoid": f"z{zone:03}", "visits": count}
        for (zone, store), count in np.ndenumerate(visits)
        if count
    ]
    write_rows(folder / "customers.csv", rows)

    fit = call("apply_calibration", market=str(folder))
    assert fit["params"]["beta"] == pytest.approx(1.9, abs=0.2)
    assert fit["params"]["substitution"] == pytest.approx(0.6, abs=0.05)
    assert (fit["params"]["max_km"], fit["next_door_basis"]) == (12, "customers")
    assert fit["median_error"] < 0.03
    today = call("what_if", market=str(folder))
    assert [store["revenue"] for store in today["stores"]] == pytest.approx(
        dollars.sum(axis=0), abs=1
    )
    assert "stale_fit" not in codes(today)
