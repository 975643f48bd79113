import pytest

from tests.support.scripted_model import scripted_server


@pytest.fixture(scope="module")
def model():
    with scripted_server() as server:
        yield server
