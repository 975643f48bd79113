import base64

import pytest

from candy_engine import InputError
from service import call
from tests.support.importing import FILES, workbook
from tests.support.results import codes

ROWS = [
    ["Property", "Lat", "Lng", "SF", "Rent/SF", "Type"],
    ["Edgewood", 33.757, -84.349, 3000, 30, "Endcap"],
    ["Nowhere", None, None, 1000, 20, "Inline"],
    ["Smyrna", 33.88, -84.51, 1000, 25, "Inline"],
]


def read(content, **more):
    return call("read_sites", base64=base64.b64encode(content).decode(), **more)


def test_a_brokers_workbook_is_ready_to_judge_and_to_plan_with():
    found = read(workbook(ROWS))
    sites = found["sites"]
    assert [(s["name"], s["size"], s["rent"]) for s in sites] == [
        ("Edgewood", 1.5, 90_000),
        ("Smyrna", 0.5, 25_000),
    ]
    assert [row["line"] for row in found["bad_rows"]] == [3]
    assert {"bad_rows", "column_set_aside"} <= codes(found)
    assert "bad_rows" not in codes(read(workbook(ROWS[:2])))
    assert call("evaluate_sites", sites=sites)["sites"][0]["name"] == "Edgewood"
    assert len(call("find_sites", candidates=sites, budget="1.5M", effort="quick")["picks"]) == 1


def test_what_a_file_leaves_open_comes_back_as_a_question():
    book = workbook(North=ROWS[:2], South=[ROWS[0], ROWS[3]])
    found = read(book)
    assert (found["question"]["about"], found["question"]["options"]) == (
        "sheet",
        ["North", "South"],
    )
    assert (found["sites"], "file_not_read" in codes(found)) == ([], True)
    assert read(book, sheet="South")["sites"][0]["name"] == "Smyrna"

    text = "E,N\n-84.3,33.7"
    assert call("read_sites", text=text)["question"]["options"] == ["E", "N"]
    assert len(call("read_sites", text=text, columns={"lon": "E", "lat": "N"})["sites"]) == 1


def test_a_list_is_read_with_the_imports_options():
    text = "name,city,x,y,sf,rent\nCafé,Decatur,750000,3740000,2000,4000\nB,Smyrna,,,,\n"
    options = {"crs": "EPSG:26916", "encoding": "cp850", "where": ["city=decatur"]}
    question = read(text.encode("cp850"), **options)["question"]
    assert (question["about"], question["options"][0]) == ("units", "rent=monthly")
    [site] = read(text.encode("cp850"), **options, units=question["options"][:1])["sites"]
    assert (site["name"], site["rent"], round(site["lon"], 1)) == ("Café", 48_000, -84.3)


def test_a_shapefile_with_accents_and_no_encoding_is_read():
    found = read((FILES / "latin1-competitors.zip").read_bytes())
    assert found["sites"][0]["name"] == "Panadería Luna"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Give one of text and base64"),
        ({"base64": "lon,lat"}, "not valid Base64"),
        ({"text": "lon,lat\n" + "1,2\n" * 5001}, "5,001 rows, and the limit is 5,000"),
    ],
    ids=["nothing", "not base64", "too long"],
)
def test_a_request_that_cannot_be_read_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        call("read_sites", **arguments)
