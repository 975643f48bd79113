"""Accents survive, whatever saved the file."""

import sqlite3
from contextlib import closing

import pyarrow as pa
import pyogrio
import pytest
import shapely

from candy_engine import InputError
from tests.support.importing import FILES, read_tiny


def layer(file, name, header="name", **options):
    table = pa.table({header: [name], "geometry": [shapely.Point(-84.3, 33.7).wkb]})
    shaped = {"geometry_name": "geometry", "geometry_type": "Point", "crs": "EPSG:4326"}
    pyogrio.write_arrow(table, file, **shaped, **options)
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_one_accent_in_a_short_file_is_read(encoding):
    for name in ("Café", "Peña", "Joe\u2019s", "Größe", "€5"):
        text = f"name,lon,lat\n{name},-84.3,33.7\n"
        assert read_tiny(text.encode(encoding)).rows["name"].to_list() == [name]


def test_a_shapefile_that_names_no_encoding_keeps_its_accents():
    zones = read_tiny(FILES / "latin1-zones.zip", "zones").rows
    assert zones["place"].to_list() == ["Mühlbach", "Nordviertel", "Südhöhe"]
    rivals = read_tiny(FILES / "latin1-competitors.zip", "competitors").rows
    assert rivals["name"].to_list() == ["Panadería Luna", "Corner Bakery", "Bon Café"]


@pytest.mark.parametrize(
    ("name", "saved", "cpg", "chosen"),
    [
        ("Joe\u2019s Café", "UTF-8", None, None),
        ("Joe\u2019s Café", "CP1252", None, None),
        ("Joe\u2019s Café", "CP1252", "UTF-8", None),
        ("Joe\u2019s Café", "CP1252", "nonsense", None),
        ("Москва", "CP1251", "1251", None),
        ("Café", "CP850", "UTF-8", "cp850"),
    ],
)
def test_a_shapefiles_text_is_read_whatever_its_cpg_says(name, saved, cpg, chosen, tmp_path):
    file = layer(tmp_path / "a.shp", name, encoding=saved)
    file.with_suffix(".cpg").write_text(cpg or "")
    assert read_tiny(file, encoding=chosen).rows["name"].to_list() == [name]


def test_a_shapefiles_headers_keep_their_accents(tmp_path):
    file = layer(tmp_path / "a.shp", "Elm", "Größe", encoding="CP1252")
    file.with_suffix(".cpg").unlink()
    assert read_tiny(file).report.headers == ["Größe"]
    with pytest.raises(InputError, match="not text in an encoding named 'utf-8'"):
        read_tiny(file, encoding="utf-8")


def test_a_geopackage_with_windows_text_is_read(tmp_path):
    file = layer(tmp_path / "a.gpkg", "Elm", layer_options={"SPATIAL_INDEX": "NO"})
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE a SET name = CAST(? AS TEXT)", ["Bon Café".encode("cp1252")])
    assert read_tiny(file).rows["name"].to_list() == ["Bon Café"]
