"""Expansions on offer, as people list them."""

import pytest

from service.core.builds import current_build
from tests.support.importing import ATLANTA, SAVES, asked, read, table
from warehouse.imports.kinds import KINDS
from warehouse.market.home import find_market
from warehouse.tables.capacity_options import read_options

KIND = "capacity-options"
OPTION = {"DC": "norcross", "Category": "Latin American", "Capex": "$250K"}


def one_row(cells, save=table):
    return save([list(cells), list(cells.values())])


def in_folder(text, **files):
    rows, caveats = read_options(ATLANTA.changed({"capacity_options.csv": text.encode()} | files))
    return rows.drop("line").rows(), [caveat["message"] for caveat in caveats]


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("weekly", 12_000),
        ("Added capacity ($/week)", "$12,000"),
        ("Weekly capacity ($000)", 12),
        ("Annual capacity", 624_000),
        ("Extra throughput per month", 52_000),
        ("Capacity", "$52,000/mo"),
        ("yearly", 624_000),
    ],
)
def test_an_option_is_stored_by_the_week_under_the_markets_names(header, cell, save):
    found = read(one_row(OPTION | {header: cell}, save), KIND)
    assert not found.report.warnings
    [text] = KINDS[KIND].files(found.batch, None).values()
    assert in_folder(text.decode()) == ([("dc-east", "specialty:latam", 12_000, 250_000, None)], [])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"DC": "Macon"}, "unknown center 'Macon'. Known: dc-east, dc-west."),
        ({"DC": ""}, "it names no center"),
        ({"Category": "fudge"}, "unknown category 'fudge'"),
        ({"weekly": 0}, "must be above 0"),
        ({"Capex": ""}, "it needs a cost"),
    ],
)
def test_a_row_that_does_not_fit_the_market_is_refused(cells, cause):
    assert cause in read(one_row(OPTION | {"weekly": 12_000} | cells), KIND).bad[2]


def test_a_cost_that_seems_to_be_in_millions_is_asked_about():
    text = one_row(OPTION | {"weekly": 12_000, "Capex": 1.5})
    assert '--units "cost=millions"' in str(asked(text, KIND, ATLANTA))


def test_a_folders_file_stops_no_build():
    rows, [caveat] = in_folder("dc,category,weekly,cost\ndc-east,latam,5,9\ngone,latam,5,9\n")
    assert (len(rows), "line 3: unknown center 'gone'" in caveat) == (1, True)
    assert in_folder("name,zip\nAda,50211\n")[0] == []


def test_the_examples_options_go_with_its_chain():
    options = current_build(find_market("atlanta"), print).tables["capacity_options"]
    assert options.column_names == ["dc", "category", "weekly", "cost", "name"]
    assert [name.split()[0] for name in options["name"].to_pylist()] == ["Example"] * 4
    own = read("id,lon,lat\na,-84.3,33.8\n").batch
    assert KINDS["stores"].files(own, None)["capacity_options.csv"] is None
