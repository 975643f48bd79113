import pytest

from service import call
from tests.chains import small_chain


@pytest.fixture(scope="session")
def unfitted(tmp_path_factory):
    return str(small_chain(tmp_path_factory.mktemp("chains") / "unfitted"))


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    market = str(small_chain(tmp_path_factory.mktemp("chains") / "fitted", candidates=6))
    call("apply_calibration", market=market)
    return market


@pytest.fixture(scope="session")
def weak(tmp_path_factory):
    """Stores that all sell about the same, wherever they stand."""
    folder = tmp_path_factory.mktemp("chains") / "weak"
    market = str(small_chain(folder, stores=10, candidates=3, sales=range(900_000, 910_000, 1000)))
    call("apply_calibration", market=market)
    return market
