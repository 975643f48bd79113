import pytest

from tests.support import source_variants as forks
from tests.support.source_server import public_sources


@pytest.fixture
def sources(monkeypatch):
    """The public sources, holding the small market, with every client pointed at them."""
    with public_sources() as served:
        for name, value in served.env.items():
            monkeypatch.setenv(name, value)
        yield served.hold(forks.TRACTS, forks.SHOPS)
