"""Synthetic files in the sources' wire formats, made from a table of tracts and one of shops."""

import gzip
import io
import json
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import shapely

from warehouse.market.home import BUNDLED
from warehouse.national import tables
from warehouse.national.states import STATES

RELEASE = "2026-11-18.0"
ACS = "programs-surveys/acs/summary_file"
MISSING, CONTROLLED = -666666666, -555555555
# Indent, label, and the segment whose people the cell holds.
BIRTHPLACES = [
    (0, "Total:", None),
    (1, "Europe:", None),
    (2, "Eastern Europe:", "easteurope"),
    (1, "Asia:", None),
    (2, "South Eastern Asia:", None),
    (2, "Eastern Asia:", "eastasia"),
    (3, "China:", None),
    (2, "South Central Asia:", "southasia"),
    (2, "Western Asia:", "mideast"),
    (1, "Africa:", None),
    (2, "Eastern Africa:", None),
    (2, "Middle Africa:", None),
    (2, "Northern Africa:", None),
    (2, "Southern Africa:", None),
    (2, "Western Africa:", "africa"),
    (1, "Americas:", None),
    (2, "Latin America:", None),
    (3, "Caribbean:", "caribbean"),
    (3, "Central America:", "latam"),
    (3, "South America:", None),
]
SHELLS = [(f"B05006_{at:03}", *row[:2]) for at, row in enumerate(BIRTHPLACES, 1)]
# Puerto Rico's table does not divide Africa.
ISLAND_BIRTHPLACES = [row for row in BIRTHPLACES if row[0] < 2 or "Africa" not in row[1]]
ISLAND_SHELLS = [(f"B05006PR_{at:03}", *row[:2]) for at, row in enumerate(ISLAND_BIRTHPLACES, 1)]


def atlanta():
    folder = BUNDLED / "atlanta" / "snapshot"
    shops = pl.read_parquet(folder / "competitors.parquet")
    return (
        pl.read_parquet(folder / "zones.parquet").to_dicts(),
        [shop(row[0], row[1], row[3], row[4]) for row in shops.iter_rows()],
    )


def grid(counties, west=-94.7, south=39.0):
    """A row of four square tracts for each county, given as `{fips: name}`."""
    tracts = []
    for row, (fips, county) in enumerate(counties.items()):
        for column in range(4):
            n, x, y = 4 * row + column, west + column * 0.02, south + row * 0.02
            tracts.append(
                {
                    "geoid": f"{fips}{n + 1:04}00",
                    "county": county,
                    "place": "Forks" if column < 2 else f"Unincorporated {county} County",
                    "land_km2": 3.8,
                    "pop": 4000 + 100 * n,
                    "households": 1500,
                    "median_income": 60_000 + 1000 * n if n else None,
                    "child_share": 0.25,
                    "latam": 0.1,
                    "pop_2019": 3900,
                    "pop_2019_basis": "direct" if n % 2 else "apportioned",
                    "wkt": shapely.box(x, y, x + 0.02, y + 0.02).wkt,
                }
            )
    return tracts


def bundled(county):
    """A real county's tracts, 2% larger than in the bundle, in squares that are off center."""
    rows = tables.tracts().filter(pl.col("geoid").str.starts_with(county)).to_dicts()
    return [
        row
        | {"pop": round(row["pop"] * 1.02), "households": row["households"] or 0}
        | {"place": "Forks", "land_km2": 3.8, "latam": 0.1}
        | {"pop_2019": row["pop"], "pop_2019_basis": "direct"}
        | {
            "wkt": shapely.box(
                x := row["lon"] - 0.002, y := row["lat"] - 0.002, x + 0.02, y + 0.02
            ).wkt
        }
        for row in rows
    ]


def shop(id, name, lon, lat, kind="candy_store", confidence=0.9, status=None, brand=None):
    branch = ["food_and_drink", "casual_eatery", "candy_store"]
    hierarchy = {"candy_store": branch, "chocolatier": [*branch, kind]}.get(kind, ["other", kind])
    return {
        "id": id,
        "geometry": shapely.Point(lon, lat).wkb,
        "bbox": {"xmax": lon, "xmin": lon, "ymax": lat, "ymin": lat},
        "names": {"primary": name},
        "brand": brand and {"names": {"primary": brand}},
        "confidence": confidence,
        "operating_status": status,
        "basic_category": hierarchy[1],
        "taxonomy": {"primary": kind, "hierarchy": hierarchy, "alternates": None},
    }


def acs_rows(tracts):
    """`{year: {geoid: {cell: estimate}}}`"""
    now, before = {}, {}
    for tract in tracts:

        def part(share, of="pop", tract=tract):
            return round((tract.get(share) or 0) * tract[of])

        on_island = tract["geoid"].startswith("72")
        table, regions = ("B05006PR", ISLAND_BIRTHPLACES) if on_island else ("B05006", BIRTHPLACES)
        now[tract["geoid"]] = {
            "B01003_001": int(tract["pop"]),
            "B08201_001": int(tract["households"]),
            "B08201_002": part("no_vehicle_share", "households"),
            "B19013_001": int(tract["median_income"] or MISSING),
            "B09001_001": part("child_share"),
            "B05002_013": part("foreign_born_share"),
            **{f"B01001_{at:03}": int(tract["pop"] // 25) for at in (11, 12, 35, 36)},
            **{f"{table}_{at:03}": part(row[2]) for at, row in enumerate(regions, 1)},
        }
        if tract.get("omitted"):
            del now[tract["geoid"]]
        if tract["pop_2019"] is not None:
            before[_in_2020(tract)] = {"B01003_001": int(tract["pop_2019"]) * _parts(tract)}
    return {2024: now, 2019: before}


def margin(cell):
    return CONTROLLED if cell == "B01003_001" else 30


def files(tracts, shops):
    """Every file that a live build asks for, by path."""
    found = {"catalog.json": json.dumps({"type": "Catalog", "latest": RELEASE}).encode()}
    found |= places_files(shops)
    for year, rows in acs_rows(tracts).items():
        folder = f"{ACS}/{year}/{'prototype' if year == 2019 else 'table-based-SF/data'}/5YRData"
        for table in {cell.partition("_")[0] for row in rows.values() for cell in row}:
            found[f"{folder}/acsdt5y{year}-{table.lower()}.dat"] = summary_table(table, rows)
    shells = f"{ACS}/2024/table-based-SF/documentation/ACS20245YR_Table_Shells.txt"
    found[shells] = table_shells(SHELLS + ISLAND_SHELLS)
    found["2024/acs/acs5/groups/B05006.json"] = group(SHELLS)
    found["2024/acs/acs5/groups/B05006PR.json"] = group(ISLAND_SHELLS)
    for state in {tract["geoid"][:2] for tract in tracts}:
        found |= _of_state(state, [tract for tract in tracts if tract["geoid"][:2] == state])
    return found


def summary_table(table, rows):
    rows = {geoid: row for geoid, row in rows.items() if any(f"{table}_" in cell for cell in row)}
    cells = [cell for cell in next(iter(rows.values())) if cell.startswith(f"{table}_")]
    lines = ["|".join(["GEO_ID", *(c.replace("_", f"_{k}") for c in cells for k in "EM")])]
    lines.append("0100000US" + "|1|1" * len(cells))
    for geoid, row in sorted(rows.items()):
        lines.append(f"1400000US{geoid}" + "".join(f"|{row[c]}|{margin(c)}" for c in cells))
    lines.append("1600000US1304000" + "|1|1" * len(cells))
    return "\n".join([*lines, ""]).encode()


def table_shells(rows):
    lines = ["Table ID|Line|Indent|Unique ID|Label|Title|Universe|Type"]
    for cell, indent, label in [*rows, ("C27001_001", 0, "Total:")]:
        table, line = cell.split("_")
        lines.append(f"{table}|{int(line)}.0|{indent}|{cell}|{label}|T|U|int")
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")


def group(rows):
    variables, steps = {}, []
    for cell, indent, label in rows:
        steps[indent:] = [label]
        for ending, kind in {"M": "Margin of Error", "E": "Estimate", "EA": "Annotation"}.items():
            variables[cell + ending] = {"label": "!!".join([kind, *steps])}
    return json.dumps({"variables": dict(reversed(variables.items()))}).encode()


@cache
def _abroad():
    return [shop(f"far-{n}", f"Bonbon {n}", 2.3 + n / 1e4, 48.8, brand="B") for n in range(3000)]


def places_files(shops, release=RELEASE):
    """Two files. The second, and the first row group of the first, lie in Europe."""
    found = {}
    for part, rows in enumerate([_abroad() + list(shops), _abroad()]):
        pq.write_table(pa.Table.from_pylist(rows), buffer := io.BytesIO(), row_group_size=3000)
        path = f"release/{release}/theme=places/type=place/part-{part:05}.zstd.parquet"
        found[path] = buffer.getvalue()
    return found


def overpass_reply(shops):
    elements = [
        {"type": "node", "id": at, "lon": one["bbox"]["xmin"], "lat": one["bbox"]["ymin"]}
        | {"tags": {"shop": "confectionery", "name": one["names"]["primary"]}}
        for at, one in enumerate(shops, 1)
    ]
    stamp = {"timestamp_osm_base": "2026-12-01T00:00:00Z"}
    return json.dumps({"osm3s": stamp, "elements": elements}).encode()


def shapefile(shapes, fields):
    with tempfile.TemporaryDirectory() as folder:
        columns = [np.array(v, object if isinstance(v[0], str) else None) for v in fields.values()]
        pyogrio.raw.write(
            f"{folder}/synthetic.shp",
            shapely.to_wkb(shapes),
            columns,
            list(fields),
            geometry_type="MultiPolygon",
            crs="EPSG:4269",
        )
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for file in Path(folder).iterdir():
                archive.write(file, file.name)
    return buffer.getvalue()


def _of_state(state, tracts):
    shapes = shapely.from_wkt([tract["wkt"] for tract in tracts])
    land = [int(tract["land_km2"] * 1e6) for tract in tracts]
    places = sorted({t["place"] for t in tracts if not t["place"].startswith("Unincorporated")})
    outlines = [shapely.union_all(shapes[[t["place"] == p for t in tracts]]) for p in places]
    old, points = [_in_2020(tract) for tract in tracts], shapely.point_on_surface(shapes)
    blocks = {
        "GEOID20": [f"{geoid}1000" for geoid in old],
        "POP20": [int(tract["pop"]) for tract in tracts],
        "ALAND20": land,
        "INTPTLAT20": [f"{point.y:+011.7f}" for point in points],
        "INTPTLON20": [f"{point.x:+012.7f}" for point in points],
    }
    overlaps = ["GEOID_TRACT_20|AREALAND_TRACT_20|GEOID_TRACT_10|AREALAND_TRACT_10|AREALAND_PART"]
    for geoid, area, tract in zip(old, land, tracts, strict=True):
        overlaps.append(f"{geoid}|{area}|{geoid}|{area * _parts(tract)}|{area}")
    jobs = ["w_geocode,C000,CA01", *(f"{block},700,1" for block in blocks["GEOID20"][1:])]
    cb, postal = f"geo/tiger/GENZ2024/shp/cb_2024_{state}", STATES[state].postal.lower()
    ids = [tract["geoid"] for tract in tracts]
    return {
        f"{cb}_tract_500k.zip": shapefile(shapes, {"GEOID": ids, "ALAND": land}),
        f"{cb}_place_500k.zip": shapefile(outlines, {"NAME": places}),
        f"geo/tiger/TIGER2024/TABBLOCK20/tl_2024_{state}_tabblock20.zip": shapefile(shapes, blocks),
        f"geo/docs/maps-data/data/rel2020/tract/tab20_tract20_tract10_st{state}.txt": "\n".join(
            overlaps
        ).encode("utf-8-sig"),
        f"LODES8/{postal}/wac/{postal}_wac_S000_JT00_2023.csv.gz": gzip.compress(
            "\n".join(jobs).encode()
        ),
    }


def _parts(tract):
    """An apportioned tract is half of a former one."""
    return 1 if tract["pop_2019_basis"] == "direct" else 2


def _in_2020(tract):
    geoid = tract["geoid"]
    return tract.get("in_2020") or (f"09003{geoid[5:]}" if geoid.startswith("09") else geoid)
