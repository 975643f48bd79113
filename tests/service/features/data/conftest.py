import pytest

from service.core.operation import Context
from service.core.registry import find_operation
from tests.support.markets import bakery


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty CANDY_HOME of this test's own."""
    monkeypatch.setenv("CANDY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def town(home):
    return bakery(home / "markets" / "town")


@pytest.fixture
def ask(home):
    """Run an operation on the town, as a server's caller does."""

    def ask(operation, /, **arguments):
        result = find_operation(operation)({"market": "town"} | arguments, Context(local=False))
        return result.model_dump(mode="json")

    return ask
