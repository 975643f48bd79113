import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def candy_home(tmp_path_factory):
    """No test sees the user's own markets or settings."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CANDY_")]:
            patch.delenv(name)
        patch.setenv("CANDY_HOME", str(home))
        patch.setenv("CANDY_CENSUS_GEOCODER_URL", "off")
        yield home
