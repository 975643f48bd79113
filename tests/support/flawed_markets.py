"""Small markets that between them hold the cause of every caveat. Each fills a folder."""

import shutil
import uuid
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from candy_engine import limits
from service import call
from tests.support import river_market, source_replies, two_state_market
from tests.support.chains import (
    NESTED,
    first_release_fit,
    huff,
    read_rows,
    small_chain,
    store_rows,
    town,
    write_rows,
)
from tests.support.embeddings import import_vectors
from tests.support.histories import MONDAY, rows_of, weekly_sales
from tests.support.markets import BAKERY, bakery, tiny
from tests.support.openings import growing_chain
from tests.support.refreshing import built_live
from tests.support.river_market import RIVALS, STORES, ZONES, crow_km
from tests.support.source_server import Reply, public_sources
from warehouse.market.edits import edited_settings
from warehouse.market.home import BUNDLED
from warehouse.market.templates import settings_for

ONE_REACH = {"max_km": 12}  # for a fit to try, and not thirty


def tidy(folder):
    bakery(folder)


def with_margin(folder):
    tiny(folder)
    call("save_scenario", market=str(folder), name="Near", max_km=3)
    call("save_scenario", market=str(folder), name="Shut", remove=["s2"])
    call("save_scenario", market=str(folder), name="Taxed", remove=["s2"], tax_rate=0.2)


def sloppy(folder):
    bakery(folder)
    (folder / "competitors.csv").unlink()
    (folder / "zones.csv").write_text(
        "id,lon,lat,households,colour\na,-93.7,41.5,900,red\nb,-93.6,41.5,,\n"
    )
    (folder / "corrections.csv").write_text("action,id,name\ndrop,,Nowhere Nougat\n")
    (folder / "scenarios").mkdir()
    (folder / "scenarios/cut.json").write_text("{")
    (folder / "history.parquet").write_text("Founded in 1962")
    shutil.copy(BUNDLED / "atlanta/centers.csv", folder)


def misfiled(folder):
    """Incomes in thousands, a lost minus sign, no yearly costs, and a floor that no cell meets."""
    bakery(folder)
    settings = BAKERY.replace("[trade]", "[trade]\nmargin = 0.4") + "[screening]\nmin_pop = 1e6\n"
    (folder / "market.toml").write_text(settings)
    (folder / "zones.csv").write_text("lon,lat,pop,income\n-93.7,41.5,900,52\n")
    (folder / "competitors.csv").write_text("lon,lat\n93.7,41.5\n")


def of_bundled_tracts(folder):
    """Pottawattamie County, Iowa, with a rival in Council Bluffs, and San Juan."""
    folder.mkdir(parents=True, exist_ok=True)
    area = {"area.counties": ["19155", "72127"]}
    (folder / "market.toml").write_bytes(edited_settings(settings_for("candy", "Two"), area))
    (folder / "competitors.csv").write_text("lon,lat\n-95.83,41.25\n")


def with_customers(folder):
    (bakery(folder) / "customers.csv").write_text("store_id,geoid,visits\nb1,z00,900\nb9,z00,1\n")


def with_a_few_zip_codes(folder):
    text = "store_id,geoid,visits,placed_by\nb1,z00,9,zip\n"
    (bakery(folder) / "customers.csv").write_text(text)


def with_a_mailing_list(folder):
    (bakery(folder) / "customers.csv").write_text("name,zip\nAda,50211\n")
    for name in ("suppliers", "stock", "capacity_options", "territories"):
        shutil.copy(folder / "customers.csv", folder / f"{name}.csv")
    (folder / "stores.csv").write_text("id,lon,lat,exit_cost\nb1,-93.69,41.51,ask legal\n")


def franchised(folder):
    (bakery(folder) / "territories.csv").write_text("owner,store_id,radius_km\nAda,b1,6\n")


def broken(folder):
    (bakery(folder) / "stores.csv").write_text("name,lon,lat\nTyped by hand,west,\n")


def too_many_cells(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "HEXES", 5)
        call("describe_market", market=str(bakery(folder)))


def houston_with_zones(folder):
    shutil.copytree(BUNDLED / "houston", folder)
    (folder / "zones.csv").write_text("lon,lat,pop\n-95.4,29.75,900\n")


def all_vectors(folder):
    import_vectors(bakery(folder))


def a_vector_short(folder):
    import_vectors(bakery(folder), leave_out=1)


def sales_without_a_fit(folder):
    return small_chain(folder, stores=4)


def paying_rent(folder):
    rows = read_rows(small_chain(folder, stores=4) / "stores.csv")
    write_rows(folder / "stores.csv", [row | {"rent": 40_000} for row in rows])


def good_fit(folder):
    call("apply_calibration", market=str(small_chain(folder)), **ONE_REACH)


def changed_since_fit(folder):
    """One store's sales are missing, another's are 90 times too high, and a center is tiny.

    The stores have gained a column too.
    """
    call("apply_calibration", market=str(small_chain(folder, stores=12)), **ONE_REACH)
    rows = read_rows(folder / "stores.csv")
    rows[2]["sales"], rows[4]["sales"] = "", int(rows[4]["sales"]) * 90
    write_rows(folder / "stores.csv", [row | {"parking": n} for n, row in enumerate(rows)])
    (folder / "centers.csv").write_text("id,lon,lat,sales\nhub,-93.6,41.6,1000\n")


def fitted_by_the_first_release(folder):
    first_release_fit(folder)


def first_release_fit_without_sales(folder):
    rows = read_rows(first_release_fit(folder) / "stores.csv")
    write_rows(folder / "stores.csv", [row | {"sales": ""} for row in rows])


def chain_with_attributes(folder):
    """Parking and a drive-through add pull. Staff follow sales, and only open stores have any."""
    (zones, ours, rivals, _), rng = town(40, 0, seed=1), np.random.default_rng(0)
    parking, drive = rng.integers(20, 81, 40), rng.random(40) < 0.5
    appeal = np.exp(0.012 * (parking - 50) + 0.4 * drive)
    sales = huff(zones, zones[:, 2] * 300, ours, rivals, NESTED, appeal=appeal)
    rows = store_rows(ours, sales * rng.lognormal(0, 0.08, 40))
    for row, spaces, has in zip(rows, parking, drive, strict=True):
        row |= {"parking": spaces, "drive_through": "yes" if has else "no"}
        row |= {"staff": row["sales"] // 20_000, "months": 12}
    rows[0] |= {"months": 3, "sales": 1000}
    write_rows(small_chain(folder, stores=40) / "stores.csv", rows)
    site = {"lon": -93.6, "lat": 41.6, "parking": 50, "drive_through": "no"}
    sites = {
        "plain": {},
        "drive": {"drive_through": "yes"},
        "untold": {"parking": ""},
        "vast": {"parking": 400},
        "west": {"lon": -93.7, "parking": 75},
    }
    write_rows(folder / "candidates.csv", [{"id": id_} | site | own for id_, own in sites.items()])
    call("apply_calibration", market=str(folder), leave_out=["s001"], **ONE_REACH)


def flat_sales(folder):
    small_chain(folder, stores=10, candidates=3, sales=range(900_000, 910_000, 1000))
    call("apply_calibration", market=str(folder))


def noisy_sales(folder):
    small_chain(folder, stores=12, noise=0.4, seed=8)


def stores_of_one_size(folder):
    small_chain(folder, stores=12)
    zones, ours, rivals, _ = town(12, 0, 1)
    ours[:, 2] = 1
    sales = huff(zones, zones[:, 2] * 300, ours, rivals) * np.resize([0.95, 1.05], 12)
    write_rows(folder / "stores.csv", store_rows(ours, sales))
    settings = (folder / "market.toml").read_text()
    (folder / "market.toml").write_text(settings.replace("margin", "reference_size = 1200\nmargin"))
    call("apply_calibration", market=str(folder), **ONE_REACH)


def trips(length, most=99, zones=ZONES, ends=ZONES | STORES | RIVALS):
    """Rows of a travel matrix. `length` turns a straight line's km into what the row holds."""
    pairs = ((zone, to, crow_km(ZONES[zone], ends[to])) for zone in zones for to in ends)
    return "".join(f"{zone},{to},{length(km)}\n" for zone, to, km in pairs if km <= most)


def whole_matrix(folder):
    river_market.town(folder)
    (folder / "travel.csv").write_text("zone,to,km\n" + trips(float))


def with_a_new_markets_reach(folder):
    river_market.town(folder)
    (folder / "market.toml").write_bytes(settings_for("blank", "New"))


def short_matrix(folder):
    river_market.town(folder)
    (folder / "travel.csv").write_text("zone,to,km\n" + trips(float, most=3))


def careless_matrix(folder):
    """In seconds, without the first zone, with a zone that is gone, and with 0 for no route."""
    river_market.town(folder)
    rows = trips(lambda km: 0 if km > 8.5 else km * 90, zones=list(ZONES)[1:])
    (folder / "travel.csv").write_text(f"zone,to,minutes\n{rows}gone,east,60\n")


def _routed(folder, off_road):
    with river_market.osrm() as router:
        router.off_road = off_road
        # Answers are cached by address, and ports are used again.
        travel = f'url = "{router.url}"\nvintage = "{uuid.uuid4()}"'
        call("describe_market", market=river_market.town(folder, travel))


def on_roads(folder):
    _routed(folder, {})


def off_the_road(folder):
    _routed(folder, {STORES["west"]: 900})


def _fetched(folder, spoil, **settings):
    with public_sources() as sources, pytest.MonkeyPatch.context() as patch:
        for name, value in sources.env.items():
            patch.setenv(name, value)
        spoil(sources.hold(two_state_market.TRACTS, two_state_market.SHOPS))
        return built_live(two_state_market.create(folder, **settings)).folder


def fetched_whole(folder):
    _fetched(folder, lambda sources: None)


def fetched_with_gaps(folder):
    def spoil(sources):
        island = source_replies.grid({"72127": "San Juan"}, -66.1, 18.4)
        island[0]["omitted"] = True
        tracts = [
            tract | {"omitted": tract["geoid"] == "29095000600"}
            for tract in two_state_market.TRACTS
        ]
        sources.hold(tracts + island, two_state_market.SHOPS)
        kansas = "LODES8/ks/wac/ks_wac_S000_JT00_{}.csv.gz"
        sources.files[kansas.format(2021)] = sources.files.pop(kansas.format(2023))
        sources.faults = dict.fromkeys(["LODES8/mo", "y2019"], lambda _: Reply(status=404))
        sources.faults["29_place"] = lambda _: Reply(status=403)

    market = _fetched(
        folder,
        spoil,
        area__counties=[*two_state_market.COUNTIES, "72127"],
        competitors__categories=["candy_store", "chocolateer"],
    )
    two_state_market.edit(market, area__counties=["20091"])


def _with_weeks(folder, weeks, first=MONDAY, **settings):
    tiny(folder)
    file = folder / "market.toml"
    file.write_bytes(edited_settings(file.read_bytes(), settings))
    sales = weekly_sales(np.array([5e5, 7e5]), weeks)
    rows_of(sales, ["s1", "s2"], first).write_parquet(folder / "history.parquet")


def with_a_faint_opening(folder):
    """One store has no history, and is said to have taken half the sales of another town's."""
    chain = growing_chain(0, towns=4, openings=1, weeks=140, drift=0.3)
    chain.sales[5] = np.nan
    file = chain.write(folder) / "market.toml"
    file.write_bytes(edited_settings(file.read_bytes(), {"impacts.005.002": 0.5}))


def five_weeks(folder):
    _with_weeks(folder, 5)


def six_old_months(folder):
    _with_weeks(folder, 26)


def with_a_slip(folder):
    tiny(folder)
    sales = weekly_sales(np.array([5e5, 7e5]), 80)
    sales[0, -1] *= 100
    rows_of(sales, ["s1", "s2"]).write_parquet(folder / "history.parquet")


def three_old_years(folder):
    _with_weeks(folder, 156)


def ragged_history(folder):
    """Stores that stop, fall silent, skip a week or are not listed, and half of a last week."""
    tiny(folder)
    stated = {"s1": ("", 9e6), "s2": ("", ""), "shut": ("", ""), "quiet": ("open", "")}
    rows = [
        {"id": id_, "lon": -84.38 + at / 100, "lat": 33.76, "status": status, "sales": sales}
        for at, (id_, (status, sales)) in enumerate((stated | {"unseen": ("", "")}).items())
    ]
    write_rows(folder / "stores.csv", rows)
    sales = weekly_sales(np.full(5, 5e5), 80, chain_cv=0.01, store_cv=0.02)
    sales[1, 60] = sales[2, 50:] = sales[3, 65:] = np.nan
    sales[:, -1] /= 3
    rows_of(sales, [*stated, "stranger"]).write_parquet(folder / "history.parquet")


def in_categories(folder):
    tiny(folder)
    weeks = rows_of(np.full((2, 3), 900.0), ["s1", "s2"])
    kinds = pl.DataFrame({"category": list("abcd")})
    weeks.join(kinds, how="cross").write_parquet(folder / "history.parquet")


def three_years_to_date(folder):
    first = date.today() - timedelta(date.today().weekday(), weeks=156)
    _with_weeks(folder, 156, first, **{"trade.season.1-9": 4, "trade.ramp.1": 0.5})


def three_years_by_month(folder):
    tiny(folder)
    months = pl.date_range(date(2020, 1, 1), date(2022, 12, 1), "1mo", eager=True)
    rows = pl.DataFrame({"store_id": "s1", "date": months, "sales": 3e4})
    rows.write_parquet(folder / "history.parquet")


def badly_supplied(folder):
    """Two centers, of which one is too small, and lists that match them only in part."""
    files = {
        "stores": "id,lon,lat,dc\nb1,-93.69,41.51,west\nb2,-93.62,41.53,east",
        "centers": "id,lon,lat,bread\nwest,-93.7,41.5,100\neast,-93.6,41.5,",
        "suppliers": "supplier,category,dc,lead_time_days,case_value\n"
        "Mill,bread,,14,40\nMill,cake,west,7,40\nMill,pies,,7,40",
        "stock": "dc,category,on_hand_cases\n,bread,1\nnorth,cake,5",
    }
    bakery(folder)
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text)


def supplied_long_ago(folder):
    six_old_months(folder)
    text = "supplier,category,lead_time_days,case_value\nMill,*,7,40"
    (folder / "suppliers.csv").write_text(text)
