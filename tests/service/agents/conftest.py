import pytest

from tests.service.agents.scripted import scripted_server


@pytest.fixture(scope="module")
def model():
    with scripted_server() as server:
        yield server
