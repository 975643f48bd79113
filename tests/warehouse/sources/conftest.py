import pytest

from tests.support import two_state_market
from tests.support.source_server import public_sources


@pytest.fixture
def sources(monkeypatch):
    """The public sources, holding the small market, with every client pointed at them."""
    with public_sources() as served:
        for name, value in served.env.items():
            monkeypatch.setenv(name, value)
        yield served.hold(two_state_market.TRACTS, two_state_market.SHOPS)
