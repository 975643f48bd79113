import shutil
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import unquote_plus

import numpy as np
import pytest

from service import call
from tests.support.browser import chromium, firefox
from tests.support.chains import read_rows, small_chain, write_rows
from tests.support.dashboard import MARKUP, dashboard
from tests.support.histories import rows_of, weekly_sales
from tests.support.markets import bakery
from tests.support.servers import census_reply, on_loopback, serving
from warehouse.market.home import find_market


@pytest.fixture(scope="session")
def web_home(tmp_path_factory, candy_home):
    home = tmp_path_factory.mktemp("web")
    # A whole run has built the bundled markets already.
    for built in (find_market(name).warehouse for name in ("atlanta", "houston")):
        if built.exists():
            copy = home / built.relative_to(candy_home)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(built, copy)
    bakery(home / "markets" / "riverton")
    return home


@pytest.fixture(scope="session")
def census():
    """A geocoder with one answer for a search and one for a list. `asked` has what it was sent."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = census_reply(("55 TRINITY AVE SW, ATLANTA, GA", -84.3906, 33.7484))
            self.answer(unquote_plus(self.path), found)

        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.answer(sent, b'1,1 Mill St,Match,Exact,1 MILL ST,"-93.65,41.52",1,R\n')

        def answer(self, sent, reply):
            asked.append(sent)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply)

    with on_loopback(Handler) as url:
        yield SimpleNamespace(url=f"{url}/onelineaddress", asked=asked)


@pytest.fixture(scope="session")
def server(web_home, census):
    with serving(CANDY_HOME=web_home, CANDY_CENSUS_GEOCODER_URL=census.url) as running:
        yield running


@pytest.fixture(scope="session")
def elsewhere(web_home):
    """Run an operation on the server's markets from outside it, as a terminal would."""

    def run(operation, **arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CANDY_HOME", str(web_home))
            return call(operation, **arguments)

    return run


@pytest.fixture
def saved(server):
    """Gives the bakery's saved scenarios by name, and deletes them afterwards."""

    def names():
        listed = server.call("list_scenarios", market="riverton")["scenarios"]
        return {one["name"]: one for one in listed}

    yield names
    for name in names():
        server.call("delete_scenario", market="riverton", name=name)


@pytest.fixture(scope="package")
def browser(pytestconfig):
    with firefox() if pytestconfig.getoption("firefox") else chromium() as opened:
        yield opened


@pytest.fixture(scope="package")
def shared(browser, server):
    """The one tab, in which each test starts over."""
    with dashboard(browser, server) as opened:
        yield opened.open("market=riverton")


@pytest.fixture(scope="session")
def twelve(web_home, elsewhere):
    """Twelve stores without sales, three candidates, and rivals in the largest zones."""
    folder = small_chain(web_home / "markets" / "twelve", stores=12, candidates=3)
    write_rows(folder / "stores.csv", [s | {"sales": ""} for s in read_rows(folder / "stores.csv")])
    zones = sorted(read_rows(folder / "zones.csv"), key=lambda zone: float(zone["pop"]))
    rivals = [{"lon": zone["lon"], "lat": zone["lat"]} for zone in zones[-20:]]
    write_rows(folder / "competitors.csv", rivals)
    for market in ("twelve", "riverton"):  # the server would start a process for each
        elsewhere("describe_market", market=market)


@pytest.fixture(scope="session")
def full(web_home, elsewhere):
    """A fitted chain with a history, a supplier and customers."""
    folder = small_chain(web_home / "markets" / "full", stores=10, noise=0.15)
    stores = read_rows(folder / "stores.csv")
    ids, yearly = [one["id"] for one in stores], np.array([float(s["sales"]) for s in stores])
    rows_of(weekly_sales(yearly, 130), ids).write_parquet(folder / "history.parquet")
    supplier = {"supplier": MARKUP, "category": "*", "lead_time_days": 10, "case_value": 240}
    write_rows(folder / "suppliers.csv", [supplier])
    zones = [
        {"geoid": f"z{at:03}"} | zone for at, zone in enumerate(read_rows(folder / "zones.csv"))
    ]
    write_rows(folder / "zones.csv", zones)
    elsewhere("apply_calibration", market="full")
    visits = [
        {"store_id": ids[at], "geoid": zones[at + step]["geoid"], "visits": 900 // (1 + 8 * step)}
        for at in (0, 1)
        for step in (0, 1)
    ]
    write_rows(folder / "customers.csv", visits)
    return elsewhere("describe_market", market="full")


@pytest.fixture
def board(shared, twelve):
    """The cheapest start: the bakery in a small window, from which a test may open another link."""
    yield shared.start_over("market=riverton", width=1024, height=640)
    shared.check_clean()


@pytest.fixture
def houston(shared):
    yield shared.start_over("market=houston")
    shared.check_clean()


@pytest.fixture
def atlanta(shared):
    yield shared.start_over("market=atlanta")
    shared.check_clean()


@pytest.fixture
def riverton(shared):
    """The bakery: three formats, and no segments, centers or outlines."""
    yield shared.start_over("market=riverton")
    shared.check_clean()
