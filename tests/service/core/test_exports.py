import csv
import json
import os
import subprocess

import openpyxl
import pytest
import shapely

from candy_engine import InputError
from service import call
from service.cli.main import main
from service.core.files import Target
from tests.support.processes import CANDY, environment

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1"]
OTHERS = ["{=1+1}", "<r><t>x</t></r>", "http://127.0.0.1/", "007", "-5", 'Café, "né"']


def export(file, *words):
    assert main([*map(str, words), "--export", str(file)]) == 0
    return file


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def read_sheet(file, name):
    header, *rows = openpyxl.load_workbook(file)[name].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_three_formats_hold_the_same_stores(tmp_path):
    result = call("store_performance")
    stores = [store | {"segments": "+".join(store["segments"])} for store in result["stores"]]
    as_text = [{key: str(value) for key, value in store.items()} for store in stores]
    assert read_csv(export(tmp_path / "a.csv", "stores")) == as_text
    features = json.loads(export(tmp_path / "a.geojson", "stores").read_text("utf-8"))["features"]
    assert [feature["properties"] for feature in features] == stores
    assert features[0]["geometry"] == {"type": "Point", "coordinates": [-84.383, 33.7816]}
    book = export(tmp_path / "a.XLSX", "stores")
    revenue = [row["revenue"] for row in read_sheet(book, "stores")]
    assert revenue == pytest.approx([store["revenue"] for store in stores])
    summary = {row["name"]: row["value"] for row in read_sheet(book, "summary")}
    assert summary["totals.market"] == pytest.approx(result["totals"]["market"])
    assert "example_chain" in [row["code"] for row in read_sheet(book, "notes")]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        (["describe"], "stores"),
        (["tract", "13089021219"], "categories"),
        (["segment"], "largest"),
        (["what-if", "--remove", "s1"], "stores"),
        (["forecast", "--runs", "5"], "weeks"),
    ],
)
def test_every_readable_command_exports(words, first, tmp_path, capsys):
    file = export(tmp_path / "a.xlsx", *words, "--json")
    assert openpyxl.load_workbook(file).sheetnames[0] == first
    assert len(read_sheet(file, first)) == len(json.loads(capsys.readouterr().out)[first])


def test_users_text_stays_text(tmp_path):
    names = FORMULAS + OTHERS
    words = ["what-if", *(f"--add=general@33.9,-84.3@1@@{name}" for name in names)]
    page = openpyxl.load_workbook(export(tmp_path / "a.xlsx", *words))["stores"]
    cells = page["B"][-len(names) :]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (name, "s", None) for name in names
    ]
    rows = read_csv(export(tmp_path / "a.csv", *words))[-len(names) :]
    assert [row["name"] for row in rows] == [f"'{name}" for name in FORMULAS] + OTHERS
    assert rows[0]["lon"] == "-84.3"
    assert read_csv(export(tmp_path / "b.csv", "sql", 'SELECT 1 AS "=A1"')) == [{"'=A1": "1"}]


def test_a_plan_exports_its_picks_and_orders(built_bakery, tmp_path, capsys):
    file = export(
        tmp_path / "a.xlsx", "plan", "--market", built_bakery, "--budget", "600k", "--json"
    )
    plan = json.loads(capsys.readouterr().out)
    picks = [(row["number"], row["geoid"]) for row in read_sheet(file, "picks")]
    assert picks == list(enumerate((pick["geoid"] for pick in plan["picks"]), 1))
    assert picks
    assert len(read_sheet(file, "orders_weeks")) == len(plan["orders"]["weeks"])
    empty = export(tmp_path / "none.csv", "plan", "--market", built_bakery, "--budget", "1")
    assert empty.read_text("utf-8").startswith("number,site,type,geoid,")


def test_zones_export_with_their_outlines(tmp_path):
    from_map = export(tmp_path / "a.geojson", "map", tmp_path / "a.html")
    query = "SELECT geoid, geometry, z.demand FROM tracts JOIN zone_summary z USING (geoid)"
    from_sql = export(tmp_path / "b.geojson", "sql", query + " ORDER BY geoid")
    one, other = (json.loads(file.read_text("utf-8"))["features"] for file in (from_map, from_sql))
    assert len(one) == 1200
    assert [zone["geometry"] for zone in one] == [zone["geometry"] for zone in other]
    assert shapely.geometry.shape(one[0]["geometry"]).exterior.is_ccw
    demands = [zone["properties"]["demand"] for zone in other]
    assert [zone["properties"]["demand"] for zone in one] == pytest.approx(demands, abs=0.01)


@pytest.mark.parametrize(
    ("name", "words", "told"),
    [
        ("a.pdf", ["stores"], "should end in .csv or .xlsx or .geojson"),
        ("absent/a.csv", ["stores"], "there is no folder"),
        ("x" * 300 + ".csv", ["stores"], "Cannot write" if os.name == "nt" else "too long"),
        ("a.geojson", ["forecast", "--runs", "2"], "needs a geometry column"),
        ("a.geojson", ["sql", "SELECT 'a' lon, 1 lat"], "should be numbers"),
        ("a.xlsx", ["sql", "SELECT repeat('x', 40000) AS long"], "longer than an xlsx cell"),
    ],
)
def test_what_cannot_be_written_is_explained_and_leaves_nothing(
    name, words, told, tmp_path, capsys
):
    assert main([*words, "--export", str(tmp_path / name)]) == 2
    assert told in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_file_is_replaced_only_when_asked(tmp_path, capsys):
    file = tmp_path / "a.csv"
    late = Target.checked(file, [".csv"], overwrite=False)
    file.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        late.write(b"ours")
    assert main(["stores", "--export", str(file)]) == 2
    assert (file.read_text("utf-8"), capsys.readouterr().out) == ("mine", "")
    assert len(read_csv(export(file, "stores", "--overwrite"))) == 5
    assert list(tmp_path.iterdir()) == [file]


def test_the_file_is_written_although_no_one_reads_the_output(tmp_path):
    words = [*CANDY, "stores", "--export", tmp_path / "a.csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=environment()) as process:
        process.stdout.close()
    assert len(read_csv(tmp_path / "a.csv")) == 5
