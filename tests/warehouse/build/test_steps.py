import json
import subprocess
import sys

import pytest

from candy_engine import InputError
from service import call
from service.core.builds import current_build
from tests.support.markets import bakery, copy_of_atlanta
from tests.support.processes import CANDY, environment
from warehouse.build.published import attach
from warehouse.market.home import find_market


def published(market, query):
    with attach(find_market(str(market)).warehouse) as db:
        return db.sql(query).fetchall()


def test_the_warehouse_holds_the_market():
    call("describe_market")
    assert published("atlanta", "SELECT count(*), sum(pop) FROM tracts") == [(1200, 4_792_313)]
    assert published("atlanta", "SELECT DISTINCT typeof(geometry) FROM tracts") == [("GEOMETRY",)]
    assert published("atlanta", "SELECT round(sum(revenue)) FROM flows") == [(16_166_585,)]


def test_an_edit_is_noticed_and_a_bad_one_leaves_the_warehouse_as_it_was(tmp_path):
    market = bakery(tmp_path / "it's a market")
    first = call("describe_market", market=str(market))
    (market / "stores.csv").write_text("id,type,lon,lat\na,KIOSK,-93.7,41.5\nb,,-93.6,41.5\n")
    second = call("describe_market", market=str(market))
    assert second["build"] != first["build"]
    assert [store["type"] for store in second["stores"]] == ["kiosk", "shop"]

    (market / "stores.csv").write_text("id,type,lon,lat\na,van,-93.7,41.5\na,,-93.6,\n")
    with pytest.raises(InputError) as refused:
        call("describe_market", market=str(market))
    assert str(refused.value).splitlines() == [
        "stores.csv: line 2: unknown store type 'van'. Known: shop, kiosk, patisserie.",
        "stores.csv: line 3: lon and lat are both needed.",
        "stores.csv: line 3: the id 'a' is used twice.",
    ]
    assert published(market, "SELECT build FROM manifest") == [(second["build"],)]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("zones.csv", "lon,lat,pop,child_share\n-93.7,41.5,9,22\n", "line 2: child_share is 22"),
        ("zones.csv", "lon,lat,pop,income\n-93.7,41.5,9,-666666666\n", "cannot be negative"),
        ("zones.csv", "lon,lat,pop,wkt\n-93.7,41.5,9,CIRCLE\n", "wkt is not a shape"),
        ("zones.csv", "lon,lat\n-93.7,41.5\n", "demand, households or pop"),
        ("zones.csv", "lon,lat,pop\n", "no zones"),
        ("stores.csv", "lon,lat\n41.5,-93.7\n", "line 2: lat is -93.7; are longitude and latitude"),
        ("stores.csv", "lon,lat,dc\n-93.7,41.5,hub\n", "unknown center 'hub'. Known: none"),
        ("zones.csv", "lon,lat,pop\n-84,33,9\n-84.1,33,9\n33,-84,9\n", "zone.*look swapped"),
        ("centres.xlsx", "", "centres.xlsx would not be read.*centers.csv"),
        ("competitors.csv", "lon,lat,carries\n-93.7,41.5,pie\n", "unknown category 'pie'"),
        ("centers.csv", "id,lon,lat,bread\nhub,-93.7,41.5,-5\n", "capacity for bread is -5"),
    ],
)
def test_a_bad_file_blocks_the_build(tmp_path, file, content, cause):
    market = bakery(tmp_path / "market")
    (market / file).write_text(content)
    with pytest.raises(InputError, match=cause):
        call("describe_market", market=str(market))
    assert not find_market(str(market)).warehouse.exists()


def test_a_snapshot_that_was_changed_is_refused(tmp_path):
    market = copy_of_atlanta(tmp_path / "market")
    with (market / "snapshot/competitors.parquet").open("ab") as file:
        file.write(b"x")
    with pytest.raises(InputError, match="does not match its checksum"):
        call("describe_market", market=str(market))


def test_a_damaged_warehouse_is_rebuilt(tmp_path):
    market = str(bakery(tmp_path / "market"))
    before = call("store_performance", market=market)
    find_market(market).warehouse.write_bytes(b"not a database")
    assert call("store_performance", market=market) == before


def test_the_quick_rebuild_does_not_load_dagster(tmp_path):
    script = (
        "import sys, service; service.call('describe_market', market=sys.argv[1]);"
        " sys.exit('dagster' in sys.modules)"
    )
    market = bakery(tmp_path / "market")
    subprocess.run([sys.executable, "-c", script, market], env=environment(), check=True)
    assert published(market, "SELECT count(*) FROM tracts") == [(12,)]


@pytest.mark.acceptance
def test_two_first_runs_at_once_both_succeed(tmp_path):
    words, env = [*CANDY, "call", "store_performance"], environment(CANDY_HOME=tmp_path)
    runs = [subprocess.Popen(words, env=env, stdout=subprocess.PIPE) for _ in range(2)]
    results = [json.loads(run.communicate()[0]) for run in runs]
    assert results[0] == results[1] == call("store_performance")


def test_a_new_build_is_read_once(tmp_path):
    folder = find_market(str(bakery(tmp_path / "riverton")))
    assert current_build(folder, print) is current_build(folder, print)
