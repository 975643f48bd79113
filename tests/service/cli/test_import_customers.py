"""`candy import customers`, from the file to the warehouse."""

import re

import pytest

from service import call
from tests.support.files import contents, saved, users_files
from tests.support.importing import batch_geocoder
from tests.support.markets import bakery

SECRETS = re.compile(rb"Quill|example\.org|Larkspur|C88[0-9]{3}|93\.6987|41\.5012")
HEADER = "Customer ID,Name,Email,Address,Store,Longitude,Latitude,Spend\n"
PERSON = "C88{0:03},Ada Quill,ada{0}@example.org,{0} Larkspur Ln"
GOOD = "".join(f"{PERSON.format(n)},b1,-93.6987{n},41.5012{n},10\n" for n in range(8))
ODD = (
    f"{PERSON.format(10)},b1,,,10\n"
    f"{PERSON.format(11)},b1,Larkspur,41.50123,10\n"
    f"{PERSON.format(12)},b1,-93.69871,41.50123,Quill\n"
    f"{PERSON.format(13)},Quill,-93.69871,41.50123,10\n"
    f"{PERSON.format(14)},b1,93.69871,41.50123,10\n"
    f"{PERSON.format(15)}, Apt 2,b1,-93.69871,41.50123,10\n"
)


def rows(folder, query):
    return call("run_sql", market=str(folder), query=query)["rows"]


def caveats(folder):
    return {c["code"]: c["message"] for c in call("what_if", market=str(folder))["caveats"]}


def test_nothing_of_a_person_is_kept_shown_or_sent(built_bakery, run, candy_home, monkeypatch):
    file = saved(built_bakery, "loyalty.csv", HEADER + GOOD + ODD)
    command = ("import", "customers", file, "--market", built_bakery, "--geocode")
    with batch_geocoder({}) as census:
        monkeypatch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
        shown = [
            run(*command, exits=2),
            run(*command, "--where", "Email=nobody", exits=2),
            run(*command, "--column", "spend=Name", exits=2),
            run(*command, "--column", "store_id=Email", exits=2),
            run(*command, "--column", "lon=", "--column", "zip=Address", exits=2),
            run(*command, "--column", "wkt=Address", exits=2),
            run(*command[:2], saved(built_bakery, "bare.csv", GOOD), *command[3:], exits=2),
            run(*command, "--skip-bad"),
            str(run(*command, "--skip-bad", "--json", "--where", "Name~ada")),
        ]
    assert not census.asked
    assert not SECRETS.findall("\n".join(shown).encode())
    kept = contents(built_bakery) | contents(candy_home / "warehouses")
    assert not [name for name, content in kept.items() if SECRETS.search(content)]
    assert kept["customers.csv"] == b"store_id,geoid,visits,spend\nb1,z00,8,80\n"
    assert rows(built_bakery, "FROM customers") == [["b1", "z00", "z00", 8, 80]]
    assert rows(built_bakery, "SELECT count(*) FROM customer_areas WHERE area = geoid") == [[12]]


def test_zip_codes_give_every_zone_an_area_and_can_be_undone(built_bakery, run):
    before = users_files(built_bakery)
    file = saved(built_bakery, "zips.csv", "Store Name,ZIP,Visits\nOld Town,50321-1234,90\n")
    run("import", "customers", file, "--market", built_bakery)
    [[area, visits, spend]] = rows(
        built_bakery, "SELECT area, sum(visits), sum(spend) FROM customers GROUP BY area"
    )
    assert (area[:6], visits, spend) == ("ZIP 50", pytest.approx(90), None)
    assert rows(built_bakery, "SELECT count(*) FROM customer_areas WHERE area ^@ 'ZIP'") == [[12]]
    sources = call("describe_market", market=str(built_bakery))["sources"]
    assert "zip_codes" in [source["code"] for source in sources]
    run("market", "undo", "--market", built_bakery)
    assert users_files(built_bakery) == before
    assert (
        rows(built_bakery, "SELECT geoid FROM customers UNION SELECT geoid FROM customer_areas")
        == []
    )


def test_a_hand_made_file_outlasts_new_stores_and_finer_zones(tmp_path):
    folder = bakery(tmp_path / "town")
    groups = {"090010101001": 100, "090010101002": 300, "090010102001": 50}
    zones = (f"{id_},-93.{70 - at},41.5,{n}\n" for at, (id_, n) in enumerate(groups.items()))
    (folder / "zones.csv").write_text("geoid,lon,lat,households\n" + "".join(zones))
    text = "store_id,geoid,visits\nb1,9001010100,8\ngone,09001010100,5\nb1,z9,1\n"
    (folder / "customers.csv").write_text(text)
    assert rows(folder, "SELECT geoid, area, round(visits, 6) FROM customers") == [
        ["090010101001", "09001010100", 2],
        ["090010101002", "09001010100", 6],
    ]
    said = caveats(folder)["customers_unmatched"]
    assert "2 of 3 rows, as the market has no store gone and no zone z9" in said
    (folder / "customers.csv").write_text("store_id,geoid,visits\nb1,09001010100,-8\n")
    with pytest.raises(ValueError, match="line 2: visits cannot be negative"):
        caveats(folder)


def test_a_list_of_people_in_the_folder_is_neither_read_nor_copied(built_bakery, run):
    (built_bakery / "customers.csv").write_text(HEADER + GOOD)
    assert "is not used" in caveats(built_bakery)["customers_not_read"]
    before = contents(built_bakery)
    file = saved(built_bakery, "loyalty.csv", HEADER + GOOD)
    assert "Move it out" in run("import", "customers", file, "--market", built_bakery, exits=2)
    assert contents(built_bakery) == before
    (built_bakery / "customers.csv").write_text("email,store_id,geoid,spend\na@b.org,b1,z00,4\n")
    assert "Move it out" in run("import", "customers", file, "--market", built_bakery, exits=2)
