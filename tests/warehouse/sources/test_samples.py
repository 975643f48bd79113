"""Genuine replies parse to the values that the files hold."""

import csv
import json
import zipfile

import polars as pl
import pytest
import shapely

from candy_engine import InputError
from tests.support import source_replies
from tests.support.prerequisites import sample
from warehouse.market.settings import parse_settings
from warehouse.market.templates import settings_for
from warehouse.national.counties import County
from warehouse.sources import acs, acs_api, acs_summary, blocks, lodes, overpass, pop_2019
from warehouse.sources.boundaries import covering_places, tract_places, tract_shapes

CELLS = {
    2019: [[144, 154], [131], [48, 67], [56], [78, 105], [92, 100, 110, 113], [28]],
    2024: [[154, 164], [140], [48, 68], [56], [79, 110], [96, 105, 116, 119], [28]],
}


def read(name):
    return sample(name).read_bytes()


def test_data_api_replies():
    florida = acs_api.reply_figures(read("acs5_2014_tracts_fl_B01003.json"), ["B01003_001"])
    listed = json.loads(read("acs5_2014_tracts_fl_B01003.json"))[1:]
    assert len(florida) == len(listed)
    assert florida["12009065231"] == {"B01003_001": (5667, None)}

    city = acs_api.reply_figures(read("acs5_tracts_sf_excerpt.json"), ["B19013_001", "B25064_001"])
    assert city["06075010102"] == {"B19013_001": (108417, None), "B25064_001": (None, None)}
    assert max(row["B19013_001"].estimate or 0 for row in city.values()) == 250_001

    states = acs_api.reply_figures(read("acs5_2024_group_C27001C_states.json"), ["C27001C_001"])
    assert states["72"] == {"C27001C_001": (5573, 1001)}


def test_data_api_labels():
    labels = acs_api.group_labels(read("acs_groups_B17015.json"))
    assert labels[()] == "B17015_001"
    assert labels["income in the past 12 months below poverty level",] == "B17015_002"
    assert len(labels) == read("acs_groups_B17015.json").count(b'"Estimate!!')


@pytest.mark.parametrize("size", [1, 7, 100_000])
def test_summary_file_rows_in_chunks_of_any_size(size):
    def rows(name, prefix, cell):
        content = read(name)
        chunks = (content[at : at + size] for at in range(0, len(content), size))
        return acs_summary.matching_rows(chunks, name, [prefix], [cell])[0]

    town = rows("acsdt5y2024-b01001_excerpt.dat", "0600000US25021", "B01001_011")
    assert town == {"2502109175": {"B01001_011": (2976, 495)}}
    groups = rows("acsdt5y2024-b25041_excerpt.dat", "1500000US25021400100", "B25041_007")
    assert [row["B25041_007"] for row in groups.values()][:2] == [(0, 14), (26, 34)]
    assert len(groups) == 5


@pytest.mark.parametrize("key", ["", "k"])
@pytest.mark.parametrize("year", CELLS)
def test_birthplaces_resolve_to_that_years_cells(year, key, sources, monkeypatch):
    with sample(f"b05006_labels_{year}.csv").open(encoding="utf-8") as file:
        rows = [
            (f"B05006_{row['column_id'][6:]}", int(row["indent"]), row["column_title"])
            for row in csv.DictReader(file)
        ]
    # The labels are genuine, and the files around them synthetic.
    shells = source_replies.table_shells(rows)
    folder = source_replies.ACS
    sources.files = {
        f"{year}/acs/acs5/groups/B05006.json": source_replies.group(rows),
        f"{folder}/2024/table-based-SF/documentation/ACS20245YR_Table_Shells.txt": shells,
        f"{folder}/2019/prototype/ACS2019_Table_Shells.csv": shells,
    }
    monkeypatch.setenv("CENSUS_API_KEY", key)
    found = acs.birthplace_cells(
        year, parse_settings(settings_for("candy", "")).sources.birthplaces
    )
    assert [[int(cell[7:]) for cell in cells] for cells in found.values()] == CELLS[year]
    with pytest.raises(InputError, match="counts asia > eastern asia twice"):
        acs.birthplace_cells(year, {"asia": ["Asia", "Europe", "Asia > Eastern Asia"]})


def test_tract_boundaries(sources):
    folder = "geo/tiger/GENZ2020/shp/cb_2020_11"
    west = shapely.box(-78, 38, -77.03, 40)
    sources.files[f"{folder}_tract_500k.zip"] = read("cb_2020_11_tract_500k.zip")
    sources.files[f"{folder}_place_500k.zip"] = source_replies.shapefile([west], {"NAME": ["West"]})
    counties = {"11001": County("11001", "DC", "District")}
    tracts = tract_shapes("11", counties, 2020)
    with sample("CenPop2020_Mean_TR11.txt").open(encoding="utf-8-sig") as file:
        centres = {"".join(row[:3]): row[4:] for row in list(csv.reader(file))[1:]}
    assert set(tracts["geoid"]) == set(centres)
    assert tracts["land_km2"].sum() == pytest.approx(158.3, abs=0.1)
    for tract in tracts.iter_rows(named=True):
        assert [tract["lat"], tract["lon"]] == pytest.approx(
            [float(degrees) for degrees in centres[tract["geoid"]]], abs=0.03
        )
    assert set(tract_places(tracts, counties, 2020)["place"]) == {"West", "Unincorporated District"}


def test_a_tract_is_named_for_the_place_with_most_of_it():
    tracts = shapely.box([0, 10], 0, [10, 20], 1)
    # The second place holds the first tract's centre, and the third a fifth of the other tract.
    places = shapely.box([0, 4, 14], 0, [4, 7, 16], 1)
    assert covering_places(tracts, places, ["Most", "Centre", "Little"]) == ["Most", None]


def test_the_relationship_file():
    overlaps = pop_2019.read_overlaps(read("tab20_tract20_tract10_excerpt.txt"), "excerpt")
    assert overlaps[0] == ("01001020100", "01001020100", 9820448 / 9825304, 9820448 / 9827271)
    people = dict.fromkeys((one.former for one in overlaps if one.former < "01002"), 10_000)
    moved = pop_2019.moved_forward(overlaps, people).filter(pl.col("geoid") < "01002")
    assert moved.row(0) == ("01001020100", 10_000, "direct")
    assert moved.row(1) == ("01001020200", round(10_000 * 3320818 / 3325674), "apportioned")
    assert moved["pop_2019"].sum() == pytest.approx(10_000 * len(people), rel=1e-3)


def test_blocks_and_their_jobs():
    file = sample("tl_2025_11_tabblock20_sample.zip")
    [block] = blocks.read_blocks(file, ["11001000802"]).filter(block="110010008022006").to_dicts()
    with zipfile.ZipFile(file) as archive:
        table = archive.read(next(name for name in archive.namelist() if name.endswith(".dbf")))
    record = table[table.index(b"110010008022006") :].decode().split("+", 1)[1].split()
    assert (block["lat"], block["lon"]) == (float(record[0]), float(record[1]))
    assert str(block["pop"]) == record[3][: len(str(block["pop"]))]

    jobs = lodes.read_jobs(sample("dc_wac_S000_JT00_2023.csv.gz"))
    assert (jobs["110010002012001"], jobs["110010008022006"]) == (10_768, 28)


def test_overpass_replies():
    content = read("overpass_way_center.json")
    [way] = [one for one in json.loads(content)["elements"] if one["type"] == "way"]
    shops, day = overpass.read_shops(content, [f"shop={way['tags']['shop']}"])
    assert (shops.select("id", "lon", "lat").rows(), day) == (
        [(f"w{way['id']}", way["center"]["lon"], way["center"]["lat"])],
        "2016-11-22",
    )
    content = read("overpass_pois_east_bay.json")
    tags = {f"amenity={one['tags']['amenity']}" for one in json.loads(content)["elements"]}
    shops = overpass.read_shops(content, sorted(tags)).shops
    assert dict(shops["id"].str.head(1).value_counts().rows()) == {"n": 61, "w": 69, "r": 7}
