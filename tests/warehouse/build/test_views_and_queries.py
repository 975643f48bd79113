"""The views and the worked queries agree with the operations, which do not use SQL."""

from collections import Counter

import pytest

from candy_engine.model.outcome import run_market
from candy_engine.model.travel import haversine_km
from service import call
from service.core.operation import Context
from service.core.requests import Request
from service.features.sql.operations.query import run_sql
from tests.support.markets import bakery
from warehouse.build.catalog import describe_schema, relations
from warehouse.sql_files import sql_names, sql_text


def ask(query, market=None):
    result = call("run_sql", query=query, market=market, max_rows=100_000)
    assert not result["truncated"]
    return [dict(zip(result["columns"], row, strict=True)) for row in result["rows"]]


def worked(number, market=None):
    return ask(sql_text("queries", sql_names("queries")[number - 1]), market)


@pytest.fixture(scope="module")
def build():
    return Context().build(Request())


@pytest.fixture(scope="module")
def performance():
    return call("store_performance")


@pytest.fixture(scope="module")
def zones(build):
    """Each zone's row of tracts, with the engine's figures for it."""
    outcome = run_market(build.market)
    ids = [store.id for store in outcome.stores]
    rows = {row["geoid"]: row for row in build.tables["tracts"].to_pylist()}
    for at, row in enumerate(rows.values()):
        primary = outcome.primary_store[at]
        row["demand"] = outcome.demand[:, at].sum()
        row["captured"] = (outcome.demand * outcome.own_share)[:, at].sum()
        row["primary"] = ids[primary] if primary >= 0 else None
    return rows


@pytest.fixture(scope="module")
def flows():
    return ask("FROM flows")


def test_every_table_view_and_column_has_a_comment(build):
    found = relations(build)
    assert {one.name for one in found} == {*sql_names("tables"), *sql_names("views")}
    for relation in found:
        assert relation.comment.strip(), relation.name
        assert [column.name for column in relation.columns if not column.comment.strip()] == []


def test_assistants_are_told_of_every_table_and_view(build):
    schema = describe_schema(build)
    for relation in relations(build):
        assert f"## {relation.name} ({relation.kind})\n{relation.comment}" in schema
        assert relation.name in run_sql.description
    assert "- `land_km2` DOUBLE: Land area in square kilometres." in schema


@pytest.mark.parametrize("view", ["zone", "place", "county", "category"])
def test_summaries_add_up_to_the_market(view, performance):
    [sums] = ask(
        "SELECT sum(demand) AS market, sum(captured) AS captured, sum(revenue) AS revenue,"
        f" sum(uncaptured) AS rest, sum(our_share * demand) AS shared FROM {view}_summary"
    )
    totals = performance["totals"]
    expected = {key: totals[key] for key in ("market", "captured", "revenue")}
    expected |= {"rest": totals["market"] - totals["captured"], "shared": totals["captured"]}
    assert sums == pytest.approx(expected)


def test_views_name_the_engines_primary_stores(zones):
    found = {row["geoid"]: row["primary_store_id"] for row in ask("FROM zone_summary")}
    assert found == {geoid: zone["primary"] for geoid, zone in zones.items()}
    for store in ask("FROM store_summary"):
        led = [zone["pop"] for zone in zones.values() if zone["primary"] == store["store_id"]]
        assert (store["primary_zones"], store["primary_pop"]) == (len(led), sum(led))


def test_all_ten_queries_run_on_a_market_with_no_segments_centers_or_outlines(tmp_path):
    market = str(bakery(tmp_path / "bakery"))
    assert len(sql_names("queries")) == 10
    answered = [number for number in range(1, 11) if worked(number, market)]
    assert answered == [1, 2, 3, 7, 8, 10]


def test_store_ranking(performance):
    stores = sorted(performance["stores"], key=lambda store: -store["revenue"])
    rows, whole = worked(1), performance["totals"]["revenue"]
    assert [row["store_id"] for row in rows] == [store["id"] for store in stores]
    assert [row["chain_share"] for row in rows] == pytest.approx(
        [s["revenue"] / whole for s in stores]
    )


def test_uncaptured_places(zones):
    missed = Counter()
    for zone in zones.values():
        missed[zone["place"]] += zone["demand"] - zone["captured"]
    found = {row["place"]: row["uncaptured"] for row in worked(2)}
    assert found == pytest.approx(dict(missed.most_common(15)))


def test_county_coverage(zones):
    served = Counter()
    for zone in zones.values():
        served[zone["county"]] += zone["pop"] * (zone["captured"] > 0)
    assert {row["county"]: row["residents_served"] for row in worked(3)} == served


def test_specialty_pockets(build):
    rows = worked(4)
    for segment in build.market.trade.segments:
        pockets = call("segment_markets", segment=segment, limit=3)["uncaptured"]
        found = {row["geoid"]: row["uncaptured"] for row in rows if row["segment"] == segment}
        assert found == pytest.approx({zone["geoid"]: zone["uncaptured"] for zone in pockets})


def test_center_headroom(performance):
    loads = [load for load in performance["centers"] if load["weekly_need"]]
    used = sorted((load["weekly_need"] / load["capacity"] for load in loads), reverse=True)
    assert [row["used_share"] for row in worked(5)] == pytest.approx(used)


def test_store_overlap(flows):
    shared = Counter()
    for one in flows:
        for other in flows:
            same = (one["geoid"], one["category"]) == (other["geoid"], other["category"])
            if same and one is not other:
                shared[one["store_id"], other["store_id"]] += one["revenue"]
    found = {(row["store_id"], row["other_store_id"]): row["shared_revenue"] for row in worked(6)}
    assert shared
    assert found == pytest.approx(dict(shared))


def test_sales_by_distance_and_customer_profile(performance, zones, flows):
    for store, far, who in zip(performance["stores"], worked(7), worked(8), strict=True):
        own = [(zones[f["geoid"]], f["revenue"]) for f in flows if f["store_id"] == store["id"]]
        trips = [(haversine_km(z["lon"], z["lat"], store["lon"], store["lat"]), r) for z, r in own]
        assert far["mean_km"] == pytest.approx(
            sum(km * r for km, r in trips) / store["revenue"], 1e-5
        )
        near = sum(r for km, r in trips if km <= 2)
        assert far["within_2_km_share"] == pytest.approx(near / store["revenue"])
        known = [(z["median_income"], r) for z, r in own if z["median_income"] is not None]
        mean = sum(income * r for income, r in known) / sum(r for _, r in known)
        assert who["median_income"] == pytest.approx(mean)


def test_growing_zones(zones):
    growth = [
        zone["pop"] - zone["pop_2019"]
        for zone in zones.values()
        if zone["pop_2019_basis"] == "direct" and zone["captured"] < 0.1 * zone["demand"]
    ]
    assert [row["pop_change"] for row in worked(9)] == sorted(growth, reverse=True)[:15]


def test_trade_area_shapes(zones):
    rows = worked(10)
    led = {geoid: zone["primary"] for geoid, zone in zones.items() if zone["primary"]}
    assert {row["geoid"]: row["store_id"] for row in rows} == led
    assert all("POLYGON" in row["geometry"] for row in rows)
