"""`candy import` and `candy market new --zones`, from the user's file to the next call."""

from pathlib import Path

import h3
import numpy as np
import pytest

from service import call
from service.cli.main import main
from tests.support.files import contents, saved
from tests.support.importing import batch_geocoder, workbook
from tests.support.markets import bakery
from tests.support.prerequisites import sample
from tests.support.processes import killed_while_it_builds
from warehouse.market.edits import edited_settings
from warehouse.market.embeddings import read_embeddings
from warehouse.market.home import find_market, market_names


@pytest.fixture
def town(tmp_path):
    return bakery(tmp_path / "town")


def stores(market):
    return {one["id"]: one for one in call("store_performance", market=str(market))["stores"]}


@pytest.mark.acceptance
def test_national_files_import_as_they_are_into_iowa_with_a_warning(run):
    made = run("market", "new", "iowa-chains", "--zones", sample("CenPop2020_Mean_TR19.txt"))
    assert "896 zones" in made
    walmart = sample("1962_2006_walmart_store_openings.csv")
    shown = run("import", "stores", walmart, "--market", "iowa-chains")
    assert "Warning: Outside the market: 2,8" in shown
    assert "share their coordinates" in shown
    assert ["opened", "OPENDATE", "1962-07-01"] in [line.split() for line in shown.splitlines()]

    report = run("import", "competitors", sample("laquinta.csv"), "--market=iowa-chains", "--json")
    assert (report["imported"], report["good_rows"]) == (True, 909)
    assert "895 of 909 rows" in report["warnings"][0]["message"]
    market = call("describe_market", market="iowa-chains")
    assert (market["population"], market["competitors"]) == (3_190_369, 909)
    assert len(market["stores"]) == 2992
    # Iowa has some 60 of them, and about as many stand in its buffer.
    assert 75 < sum(store["revenue"] > 0 for store in market["stores"]) <= 150


def test_bad_rows_change_nothing_unless_they_are_skipped(run, town, monkeypatch):
    rows = [
        ["Store #", "Address", "Lng", "LAT", "Sq Ft", "Takings"],
        [1, None, -93.69, 41.51, 1000, "$1,200"],
        [2, "2 Oak, Des Moines, IA", None, None, 3000, 900],
        [3, None, 41.52, -93.65, 2000, 800],
    ]
    words = ["import", "stores", saved(town, "Stores.xlsx", workbook(rows)), "--market", town]
    words += ["--column", "sales=Takings", "--geocode"]
    before = contents(town)
    with batch_geocoder({"2 Oak": ("Non_Exact", -93.62, 41.53)}) as census:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
        refused = run(*words, exits=2)
        assert "row 4: lat is -93.65; are longitude and latitude swapped?" in refused
        assert "--skip-bad" in refused
        assert run(*words, "--json", exits=2)["imported"] is False
        assert "2 rows would be taken" in run(*words, "--skip-bad", "--dry-run")
        assert contents(town) == before
        shown = run(*words, "--skip-bad")
    for part in ("Skipped 1 of 3 rows", "inexact", "2 OAK", "over 2,000", "Imported 2 stores"):
        assert part in shown
    assert {id_: one["size"] for id_, one in stores(town).items()} == {"1": 0.5, "2": 1.5}
    assert "-93.69,41.51,1200,1000" in (town / "stores.csv").read_text()


def test_centers_are_refused_while_stores_name_others(run, town):
    (town / "centers.csv").write_text("id,lon,lat\nold,-93.6,41.5\n")
    (town / "stores.csv").write_text("id,lon,lat,dc\nb1,-93.69,41.51,old\n")
    before = contents(town)
    file = saved(town, "dc.csv", 'Center,Longitude,Latitude,Bread\nnew,-93.6,41.5,"$1,000"\n')
    refused = run("import", "centers", file, "--market", town, exits=2)
    assert "stores.csv: line 2: unknown center 'old'" in refused
    assert contents(town) == before

    file.write_text(file.read_text().replace("new", "old"))
    run("import", "centers", file, "--market", town)
    loads = call("store_performance", market=str(town))["centers"]
    assert {load["category"]: load["capacity"] for load in loads} == {"bread": 1000, "cake": None}


def test_an_import_mends_a_market_that_does_not_build_and_drops_the_example_caveat(run, town):
    settings = town / "market.toml"
    settings.write_bytes(edited_settings(settings.read_bytes(), {"examples": ["chain"]}))
    (town / "stores.csv").write_text("no table at all")
    file = saved(town, "ours.csv", "id,lon,lat\nmine,-93.65,41.52\n")
    assert "still those of the example chain" in run("import", "stores", file, "--market", town)
    result = call("store_performance", market=str(town))
    assert [store["id"] for store in result["stores"]] == ["mine"]
    assert "example_chain" not in [caveat["code"] for caveat in result["caveats"]]


def test_a_command_takes_a_file_of_sites_as_an_import_would(run, town):
    rows = [["Site", "E", "Lat"], ["Mall", -93.62, 41.53], ["Nowhere", None, None]]
    file = saved(town, "broker.xlsx", workbook(rows))
    words = ["evaluate", file, "--market", town, "--column", "lon=E"]
    assert "row 3 has no location" in run(*words, exits=2)
    assert [site["name"] for site in run(*words, "--skip-bad", "--json")["sites"]] == ["Mall"]
    options = ["--candidates", file, "--market", town, "--column", "lon=E", "--skip-bad", "--json"]
    assert [pick["name"] for pick in run("plan", *options)["picks"]] == ["Mall"]
    assert run("report", "site", town.parent, *options)["sites"][0]["name"] == "Mall"


def test_embeddings_are_kept_from_git(run, town):
    cells = sorted(h3.grid_disk(h3.latlng_to_cell(41.52, -93.65, 7), 1))
    rows = [f"{cell},{at},0.5" for at, cell in enumerate(cells)]
    file = saved(town, "vectors.csv", "\n".join(["h3,e0,e1", *reversed(rows)]))
    assert "e0 to e1" in run("import", "embeddings", file, "--market", town)
    assert read_embeddings(find_market(str(town)), cells).tolist() == [[n, 0.5] for n in range(7)]
    assert "licensed/" in (town / ".gitignore").read_text()


def test_a_market_appears_only_from_zones_that_build(run, town):
    new = ["market", "new", "cafes", "--zones"]
    assert "Give --stores" in run(*new[:3], exits=2)
    assert "Did you mean 'coffee'" in run(*new, town / "zones.csv", "--trade", "cofee", exits=2)
    assert "demand, households or pop" in run(*new, town / "stores.csv", exits=2)
    swapped = saved(town, "z.csv", (town / "zones.csv").read_text() + "z,41.5,-83.6,9\n")
    assert "look swapped" in run(*new, swapped, exits=2)
    assert "cafes" not in market_names()

    run(*new, town / "zones.csv", "--trade", "coffee")
    market = call("describe_market", market="cafes")
    assert (market["zones"], market["categories"]) == (12, ["coffee"])
    assert "exists already" in run(*new, town / "zones.csv", exits=2)


def test_an_import_killed_half_way_leaves_the_market_as_it_was(town):
    before = stores(town), contents(town)
    file = saved(town, "new.csv", "id,lon,lat\nn1,-93.65,41.52\n")
    killed_while_it_builds("import", "stores", file, "--market", town)
    assert (stores(town), contents(town)) == before
    assert main(["import", "stores", str(file), "--market", str(town)]) == 0
    assert list(stores(town)) == ["n1"]


@pytest.mark.acceptance
def test_store_revenue_equals_the_huff_packages_on_its_haslach_shapefiles(run):
    import huff
    from huff.data_management import load_geodata
    from huff.models import create_interaction_matrix

    data = Path(huff.__file__).parent / "tests" / "data"
    districts, shops = str(data / "Haslach.shp"), str(data / "Haslach_supermarkets.shp")
    origins = load_geodata(districts, location_type="origins", unique_id="BEZEICHN")
    origins.define_marketsize("pop")
    origins.define_transportcosts_weighting(param_lambda=-2.2)
    outlets = load_geodata(shops, location_type="destinations", unique_id="LFDNR")
    outlets.define_attraction("VKF_qm")
    outlets.define_attraction_weighting(param_gamma=0.9)
    matrix = create_interaction_matrix(origins, outlets)
    matrix.transport_costs(network=False)  # straight lines, and so no outside service
    matrix.flows()
    theirs = dict(matrix.marketareas().get_market_areas_df()[["j", "T_j"]].to_numpy())

    run("market", "new", "haslach", "--zones", districts, "--column", "demand=pop")
    settings = find_market("haslach").path / "market.toml"
    plain = {"trade.min_km": 1e-6, "trade.zone_spread": 0, "trade.assumptions.substitution": 0}
    settings.write_bytes(edited_settings(settings.read_bytes(), plain))
    columns = ["--column", "id=LFDNR", "--column", "floor_area=VKF_qm"]
    run("import", "stores", shops, "--market", "haslach", *columns)
    result = call("store_performance", market="haslach", beta=2.2, alpha=0.9, outside_option=0)
    ours = {store["id"]: store["revenue"] for store in result["stores"]}
    assert len(ours) == len(theirs) == 8
    errors = [ours[f"{float(id_):g}"] / revenue - 1 for id_, revenue in theirs.items()]
    print("Largest relative difference:", np.abs(errors).max())
    assert np.abs(errors).max() < 1e-5
