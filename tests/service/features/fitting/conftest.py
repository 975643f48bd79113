import pytest

from service import call
from service.cli.main import main
from tests.support.chains import small_chain
from tests.support.flawed_markets import flat_sales


def fitted_chain(folder):
    call("apply_calibration", market=str(small_chain(folder, candidates=6)))


def weak_chain(folder):
    small_chain(folder, stores=7, candidates=3, sales=range(600_000, 1_300_000, 100_000))
    call("apply_calibration", market=str(folder))


@pytest.fixture(scope="session")
def unfitted(shared_builds, tmp_path_factory):
    return str(shared_builds.copy(small_chain, tmp_path_factory.mktemp("chains") / "unfitted"))


@pytest.fixture(scope="session")
def fitted(shared_builds, tmp_path_factory):
    return str(shared_builds.copy(fitted_chain, tmp_path_factory.mktemp("chains") / "fitted"))


@pytest.fixture(scope="session")
def weak(shared_builds, tmp_path_factory):
    """Stores whose sales vary, and have nothing to do with where they stand."""
    return str(shared_builds.copy(weak_chain, tmp_path_factory.mktemp("chains") / "weak"))


@pytest.fixture(scope="session")
def flat(shared_builds, tmp_path_factory):
    """Stores that all sell about the same, wherever they stand."""
    return str(shared_builds.copy(flat_sales, tmp_path_factory.mktemp("chains") / "flat"))


@pytest.fixture
def candy(capsys):
    """What a command prints, on one line."""

    def run(*words):
        assert main([str(word) for word in words]) == 0
        return " ".join(capsys.readouterr().out.split())

    return run
