"""The stores' exit costs and lease ends."""

from datetime import date, datetime

import pytest

from candy_engine.analysis.profit import added_yearly_cost
from candy_engine.model.outcome import run_market
from candy_engine.model.scenario import Scenario
from service.core.builds import current_build
from service.core.saved_fit.record import fit_data
from tests.support.importing import SAVES, TINY, asked, read_tiny, table, workbook
from warehouse.imports.storing import table_file
from warehouse.market.home import find_market
from warehouse.tables.raw import read_raw


def one_store(cells, save=table):
    return save([["id", "lon", "lat", *cells], ["a", -84.3, 33.8, *cells.values()]])


def built(content):
    """The stores as a build reads a folder's own file."""
    return read_raw(TINY.changed({"stores.csv": content.encode()}), "stores")


def imported(content, **choices):
    found = read_tiny(content, **choices)
    assert not found.bad
    return built(table_file(found.batch)["stores.csv"].decode())


def terms(raw):
    [(cost, end, attributes)] = raw.rows["exit_cost", "lease_end", "attributes"].rows()
    assert not attributes
    return cost, end


@pytest.mark.parametrize(
    ("header", "cell", "cost", "end"),
    [
        ("Lease Expiry", "6/30/2029", 9000, date(2029, 6, 30)),
        ("Lease End Date", "6/30/45", 9000, date(2045, 6, 30)),
        ("Lease Expiration", "47299", 9000, date(2029, 6, 30)),
        ("LXD", "2029", 9000, date(2029, 12, 31)),
        ("Lease Exp.", "Feb-29", 9000, date(2029, 2, 28)),
        ("lease_end", "Q3 2029", 9000, date(2029, 9, 30)),
        ("lease_end", "2029.493", 9000, date(2029, 6, 30)),
        ("Lease End", "1/31/2019", 9000, date(2019, 1, 31)),
        ("Lease End", "Month-to-Month", 0, None),
        ("Lease End", "MTM", 0, None),
        ("Lease End", "Owned", 9000, None),
        ("Lease End", "12/31/9999", 9000, None),
        ("Lease End", "1/1/1900", 9000, None),
        ("Lease End", "", 9000, None),
    ],
)
def test_a_lease_is_read_alike_by_an_import_and_a_build(header, cell, cost, end):
    text = one_store({header: cell, "Termination Fee": "$9,000"})
    for raw in (imported(text), built(text)):
        assert (terms(raw), raw.caveats) == ((cost, end), [])


def test_an_owned_store_has_no_rent():
    text = table(
        [
            ["id", "lon", "lat", "Annual Rent"],
            ["a", -84.3, 33.8, "Owned"],
            ["b", -84.2, 33.8, "$48,000"],
        ]
    )
    assert imported(text).rows["rent"].to_list() == [None, 48_000]


def test_a_workbook_gives_its_dates_and_thousands():
    cells = {"Lease Expiry": datetime(2029, 6, 3), "Closing cost ($000)": 85}
    assert terms(imported(one_store(cells, workbook))) == (85_000, date(2029, 6, 3))


def test_dates_that_fit_either_order_are_month_first_unless_told():
    text = one_store({"Lease End": "6/3/2029"})
    assert "lease_dates" in read_tiny(text).said
    assert terms(imported(text))[1] == date(2029, 6, 3)
    assert terms(imported(text, day_first=True))[1] == date(2029, 3, 6)


def test_two_costs_are_asked_about_and_can_be_added():
    text = one_store({"Lease buyout": 50_000, "Closing costs": 20_000})
    assert "could each be exit_cost" in str(asked(text))
    both = {"exit_cost": "Lease buyout+Closing costs"}
    assert terms(imported(text, columns=both))[0] == 70_000
    assert (terms(built(text)), len(built(text).caveats)) == ((None, None), 1)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("cell", ["Negotiable", "see note", -5])
def test_an_import_refuses_a_cost_that_is_none(cell, save):
    assert "exit_cost" in read_tiny(one_store({"Exit cost": cell}, save)).bad[2]


def test_a_lease_that_is_not_understood_is_kept_and_still_runs():
    text = one_store({"Lease End": "2027 + 2 options", "Exit cost": 9000})
    assert "line 2" in read_tiny(text).said["lease_end_unknown"]
    assert terms(imported(text)) == (9000, None)
    assert "'2027 + 2 options'" in imported(text).caveats[0]["message"]


@pytest.mark.parametrize("cost", ["ask legal", "see note", "-5", "1e30", "$4/SF"])
def test_odd_cells_in_a_stored_folder_lose_no_store(cost):
    raw = built(one_store({"exit_cost": cost, "lease_end": "2029-13-45"}))
    assert (terms(raw), len(raw.unread)) == ((None, None), 2)


def test_the_terms_reach_the_engine_and_leave_a_fit_as_it_was(built_bakery):
    folder = find_market(str(built_bakery))
    before = fit_data(current_build(folder, print))
    (built_bakery / "stores.csv").write_text(
        "id,name,lon,lat,Rent,Lease Expiry,Termination Fee\n"
        "b1,Old Town,-93.69,41.51,48000,1/31/2019,9000\n"
    )
    build = current_build(folder, print)
    [store] = build.market.stores
    assert (store.rent, store.exit_cost, store.lease_end) == (48_000, 9000, date(2019, 1, 31))
    closed = run_market(build.market, scenario=Scenario(remove=["b1"]))
    running = next(iter(build.settings.formats.values())).running_cost
    assert added_yearly_cost(closed) == -48_000 - running
    assert (fit_data(build).digests, fit_data(build).store_columns) == (before.digests, [])
