from tests.warehouse.sources.conftest import sources  # noqa: F401 - a fixture
