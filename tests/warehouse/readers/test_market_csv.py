import pytest

from candy_engine import InputError
from warehouse.readers.columns import STORES, Column
from warehouse.readers.market_csv import read_market_csv

CLEAN = "id,name,lon,lat,cost\n007,Café Nord,-84.38,33.78,1200000\n8,South,-84.3,33.7,\n"


def read(text, columns=STORES):
    return read_market_csv(text if isinstance(text, bytes) else text.encode(), "sites.csv", columns)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200000", "1.200.000,00"),
        CLEAN.replace("1200000", '"$1,200,000"'),
        CLEAN.replace("id,name,lon,lat", "Store ID,NAME,Longitude,LAT"),
        CLEAN.replace("33.7,\n", "33.7,N/A\n\n,,,,\n"),
        CLEAN + "Total,,-168.68,67.48,1200000\n",
        CLEAN.replace("8,South", "8.0,South").replace("Café N", "Café\xa0N"),
        CLEAN + ",Total,,,1200000\n",
        CLEAN.replace("1200000", "1.2M"),
        CLEAN.replace("é", "e\u0301"),
        "Sites for 2027,,\n\n" + CLEAN,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    rows = read(saved).rows.select("id", "name", "lon", "lat", "cost").rows()
    assert rows == [("007", "Café Nord", -84.38, 33.78, 1.2e6), ("8", "South", -84.3, 33.7, None)]


def test_shares_may_be_percentages():
    columns = (*STORES, Column("share", "share"))
    assert read("lon,lat,share\n1,2,8%\n1,2,0.25\n", columns).rows["share"].to_list() == [
        0.08,
        0.25,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("1200000", "1,200,000"), "line 2 has 7 cells"),
        (CLEAN.replace("1200000", '"1,2"'), "line 2: cost should be a number, not '1,2'"),
        (CLEAN.replace("33.7,", "NaN,"), "line 3: lat should be a number"),
        (
            "Title\n" + CLEAN.replace("Café Nord", '"Two\nlines"').replace("33.7,", "x,"),
            "line 5: lat",
        ),
        (CLEAN.replace("Café", '"Café'), "line 2 opens a quote"),
        (CLEAN.replace("lon", "east"), "No header row names the columns lon and lat"),
        ("longitude,lng,lat\n1,2,3\n", "'longitude' and 'lng' could each be lon"),
        ("\n", "is empty"),
        (CLEAN.replace("1200000", "-"), "line 2: cost should be a number, not '-'"),
        ('lon,lat,name,cost\n1,2,"Open\n3,4\n', "line 2 opens a quote"),
        (b"PK\x03\x04\x14\x00\x06\x00", "not a text file"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_by_line(text, cause):
    with pytest.raises(InputError, match=f"sites.csv: .*{cause}"):
        read(text)


def test_a_file_that_is_read_again_is_not_affected_by_what_was_done_with_it():
    content = b"name,lon,lat,colour\nA,-93.6,41.5,red\n"
    first = read_market_csv(content, "stores.csv", STORES)
    first.ignored.clear()
    first.rows.drop_in_place("name")
    again = read_market_csv(content, "stores.csv", STORES)
    assert (again.ignored, again.rows["name"].to_list()) == (["colour"], ["A"])
