import pytest

from service import call
from service.cli.main import main
from tests.support.chains import small_chain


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
    """Stores whose sales vary, and have nothing to do with where they stand."""
    folder = tmp_path_factory.mktemp("chains") / "weak"
    market = str(
        small_chain(folder, stores=7, candidates=3, sales=range(600_000, 1_300_000, 100_000))
    )
    call("apply_calibration", market=market)
    return market


@pytest.fixture(scope="session")
def flat(tmp_path_factory):
    """Stores that all sell about the same, wherever they stand."""
    folder = tmp_path_factory.mktemp("chains") / "flat"
    market = str(small_chain(folder, stores=10, candidates=3, sales=range(900_000, 910_000, 1000)))
    call("apply_calibration", market=market)
    return market


@pytest.fixture
def candy(capsys):
    """What a command prints, on one line."""

    def run(*words):
        assert main([str(word) for word in words]) == 0
        return " ".join(capsys.readouterr().out.split())

    return run
