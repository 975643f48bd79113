import pytest

from tests.browser import chromium
from tests.servers import census_reply, serving, stand_in
from tests.service.web.driver import dashboard
from tests.support import bakery


@pytest.fixture(scope="session")
def web_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("web")
    bakery(home / "markets" / "riverton")
    return home


@pytest.fixture(scope="session")
def census():
    with stand_in(census_reply(("55 TRINITY AVE SW, ATLANTA, GA", -84.3906, 33.7484))) as service:
        yield service


@pytest.fixture(scope="session")
def server(web_home, census):
    with serving(CANDY_HOME=web_home, CANDY_CENSUS_GEOCODER_URL=census.url) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def shared(browser, server):
    with dashboard(browser, server) as opened:
        yield opened.open("market=riverton")


@pytest.fixture
def atlanta(shared):
    yield shared.start_over("market=atlanta")
    shared.check_clean()


@pytest.fixture
def riverton(shared):
    """The bakery: three formats, and no segments, centers or outlines."""
    yield shared.start_over("market=riverton")
    shared.check_clean()
