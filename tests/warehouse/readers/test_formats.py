"""One table in every format that is read."""

import gzip
import io
import json
from datetime import date

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pyproj
import pytest
import shapely

from candy_engine import InputError
from tests.support.importing import read, workbook, zipped
from tests.support.prerequisites import sample
from warehouse.readers.input_table import FileLimits

HEADERS = ["id", "name", "sales", "opened", "lon", "lat"]
ROWS = [
    ["007", "Café Nord", 1200.125, date(2015, 3, 4), -84.383, 33.781],
    ["8", "South", None, date(2020, 11, 23), -84.3, 33.7],
]
FRAME = pl.DataFrame(ROWS, HEADERS, orient="row")
CSV = FRAME.write_csv().encode()


def points(crs):
    move = pyproj.Transformer.from_crs(4326, crs, always_xy=True)
    return shapely.points([move.transform(*row[-2:]) for row in ROWS])


def with_shapes(crs):
    shapes = pa.array(shapely.to_wkb(points(crs)))
    return FRAME.drop("lon", "lat").to_arrow().append_column("geometry", shapes)


def layer(file, crs, **options):
    shaped = {"geometry_name": "geometry", "geometry_type": "Point", "crs": f"EPSG:{crs}"}
    pyogrio.write_arrow(with_shapes(crs), file, **shaped, **options)
    return file


def parquet(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def geoparquet(crs):
    column = {"encoding": "WKB", "crs": pyproj.CRS(crs).to_json_dict()}
    geo = json.dumps({"primary_column": "geometry", "columns": {"geometry": column}})
    return parquet(with_shapes(crs).replace_schema_metadata({"geo": geo}))


def zipped_shapefile(folder):
    layer(folder / "stores.shp", 26916)
    files = {f"export/{file.name}": file.read_bytes() for file in folder.iterdir()}
    return zipped(files | {"__MACOSX/export/._stores.shp": b"junk"})


SAVED = {
    "csv": lambda _: CSV,
    "tsv": lambda _: FRAME.write_csv(separator="\t").encode("utf-16"),
    "gzip": lambda _: gzip.compress(CSV),
    "zipped csv": lambda _: zipped({"stores.csv": CSV, "README.txt": "Ours"}),
    "xlsx": lambda _: workbook([HEADERS, *ROWS]),
    "xlsx with a cover": lambda _: workbook(
        Notes=[["Read me"]], List=[["Stores"], [], HEADERS, *ROWS, ["Total", None, 1200.125]]
    ),
    "parquet": lambda _: parquet(FRAME.to_arrow()),
    "geoparquet in UTM": lambda _: geoparquet(32616),
    "geojson": lambda folder: layer(folder / "a.geojson", 4326),
    "geojson in web mercator": lambda folder: layer(folder / "a.geojson", 3857),
    "geopackage in state plane feet": lambda folder: layer(folder / "a.gpkg", 2240),
    "shapefile in NAD83": lambda folder: layer(folder / "a.shp", 4269),
    "shapefile by its dbf": lambda folder: layer(folder / "a.shp", 26916).with_suffix(".dbf"),
    "zipped shapefile": zipped_shapefile,
}


@pytest.mark.parametrize("form", SAVED)
def test_every_format_gives_the_same_rows(form, tmp_path):
    rows = read(SAVED[form](tmp_path)).rows.select(HEADERS)
    assert rows.with_columns(pl.col("lon", "lat").round(7)).equals(FRAME)


def test_projected_points_need_their_system_named(tmp_path):
    file = layer(tmp_path / "a.shp", 26916)
    file.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match=r"names no coordinate system.*--crs"):
        read(file)
    assert read(file, crs="EPSG:26916").rows["lat"][0] == pytest.approx(33.781)

    text = "x,y\n{},{}\n".format(*shapely.get_coordinates(points(26916))[0])
    assert "--crs" in read(text).bad[2]
    assert read(text, crs="EPSG:26916").rows["lon"][0] == pytest.approx(-84.383)
    with pytest.raises(InputError, match="not a known coordinate system"):
        read(text, crs="Georgia")


def test_of_several_tables_the_one_named_for_the_kind_or_by_the_user_is_read(tmp_path):
    both = workbook(Open=[HEADERS, ROWS[0]], Closed=[HEADERS, ROWS[1]])
    with pytest.raises(InputError, match=r"'Open', 'Closed'\. Choose with --sheet"):
        read(both)
    assert read(both, sheet="closed").rows["id"].to_list() == ["8"]
    assert len(read(workbook(Old=[HEADERS, ROWS[0]], Stores=[HEADERS, *ROWS])).rows) == 2

    file = layer(layer(tmp_path / "a.gpkg", 4326, layer="ours"), 4326, layer="theirs")
    with pytest.raises(InputError, match="Several layers"):
        read(file)
    assert "'theirs'" in read(file, sheet="theirs").report.format


def test_a_workbook_is_read_as_it_looks():
    def edit(sheet):
        sheet["A2"].number_format = "0000"
        sheet.merge_cells("B2:B3")
        sheet.row_dimensions[3].hidden = True

    rows = [
        ["id", "type", "lon", "lat", "sales"],
        [7, "specialty", -84.3, 33.7, 1.234],
        [8, None, "-84,2", "33,8", "1.234,5"],
        [9, None, -84.1, 33.9, "=E2*2"],
    ]
    found = read(workbook(rows, edit), read_hidden=True)
    assert found.rows.select("id", "type", "sales").rows() == [
        ("0007", "specialty", 1.234),
        ("8", "specialty", 1234.5),
    ]
    assert "formula with no result" in found.bad[4]


def test_census_shapefiles_become_zones_with_outlines():
    found = read(sample("cb_2020_11_tract_500k.zip"), "zones", columns={"pop": "AWATER"})
    assert len(found.rows) == 206
    assert found.rows["geoid"].str.contains(r"^11001\d{6}$").all()
    assert found.rows["land_km2"].sum() == pytest.approx(158.3, abs=0.5)
    outlines = shapely.from_wkt(found.rows["wkt"].to_list())
    assert shapely.contains_xy(outlines, found.rows.select("lon", "lat").to_numpy()).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (workbook([HEADERS, *ROWS])[:900], "damaged or cut short"),
        (parquet(FRAME.to_arrow())[:-20], "damaged or cut short"),
        (gzip.compress(CSV)[:-9], "damaged or cut short"),
        (b"SQLite format 3\0" + bytes(200), "damaged or cut short"),
        (b'{"type": "FeatureCollection", "features": [\n{]}', "line 2 is not valid JSON"),
        (b'{"stores": []}', "not a GeoJSON"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), r"old \.xls workbook"),
        (zipped({"a.shp": b"\0\0\x27\x0a"}), r"needs its \.shx and \.dbf"),
        (zipped({"a.docx": "words"}), "holds no table"),
        (b"id,lon,lat\n", "has no rows"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(InputError, match=f"^mine: .*{cause}"):
        read(content)


LONG = "x" * 30_000
MANY = pa.table({"lon": [1.0] * 100, "lat": [1.0] * 100, "name": [LONG] * 100})


@pytest.mark.parametrize(
    "packed",
    [
        gzip.compress(CSV + bytes(3_000_000)),
        zipped({"a.csv": CSV + bytes(3_000_000)}),
        workbook([HEADERS, *[[LONG]] * 100]),
        parquet(MANY, compression="zstd"),
        parquet(MANY, compression="zstd", use_dictionary=False),
    ],
    ids=["gzip", "zip", "xlsx", "parquet of one text", "parquet"],
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(packed):
    assert len(packed) < 50_000
    with pytest.raises(InputError, match="Unpacked, it is larger than the limit of 2 MB"):
        read(packed, limits=FileLimits(unpacked=2_000_000, workbook=2_000_000))


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "geojson", "shapefile in NAD83"])
def test_too_many_cells_are_refused(form, tmp_path):
    with pytest.raises(InputError, match="more cells than the limit of 5"):
        read(SAVED[form](tmp_path), limits=FileLimits(cells=5))
