import json
import os
import socket

import pytest

from tests.support.prerequisites import NO_SHARED_FOLDER, ON_WINE

# Ours, and every model provider's: a test must never spend on a real key.
_SETTINGS = ("CANDY_", "ANTHROPIC_", "OPENAI_", "CLAUDE", "AZURE_OPENAI_", "PYDANTIC_AI_")
_SOURCES = ("CENSUS_FILES", "CENSUS_API", "LODES", "OVERPASS", "OVERTURE", "OVERTURE_CATALOG")
# Workers take files in order, so the slowest go first and the quickest fill the gaps at the end.
_FIRST = ("tests/service/web/", "tests/service/features/maps/", "tests/warehouse/sources/")
_LAST = ("tests/warehouse/imports/", "tests/warehouse/readers/")


def pytest_configure():
    if ON_WINE:
        import _winapi

        # Wine 8 aborts on this call. Without it, shutil copies files by itself.
        vars(_winapi).pop("CopyFile2", None)
        # It refuses these socket options, which Anthropic's client sets wherever Python has them.
        for option in ("TCP_KEEPIDLE", "TCP_KEEPINTVL", "TCP_KEEPCNT"):
            vars(socket).pop(option, None)


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="rewrite recorded results or pictures")
    parser.addoption("--firefox", action="store_true", help="run the dashboard's tests in Firefox")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.nodeid.startswith(_LAST) - item.nodeid.startswith(_FIRST))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    """CI must run every test. The one excuse is that a contributor has no ../shared at all."""
    if report.skipped and os.environ.get("CI") and NO_SHARED_FOLDER not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI may skip no test: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # pytest would not count it as a failure
    return report


@pytest.fixture(scope="session", autouse=True)
def candy_home(tmp_path_factory):
    """No test sees the user's own markets, settings or model keys."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_SETTINGS)]:
            patch.delenv(name)
        patch.setenv("CANDY_HOME", str(home))
        patch.setenv("CANDY_CENSUS_GEOCODER_URL", "off")
        patch.delenv("CENSUS_API_KEY", raising=False)
        for source in _SOURCES:
            patch.setenv(f"CANDY_{source}_URL", "off")
        yield home


@pytest.fixture(autouse=True)
def _default_market_restored(candy_home):
    """`candy serve` and `candy pipeline` set it for their children, and may run in this process."""
    before = os.environ.get("CANDY_MARKET")
    yield
    if before is None:
        os.environ.pop("CANDY_MARKET", None)


@pytest.fixture(scope="session")
def shared_builds(tmp_path_factory, candy_home):
    from tests.support.shared_builds import SharedBuilds

    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    (run_folder / "shared").mkdir(exist_ok=True)
    return SharedBuilds(run_folder / "shared")


@pytest.fixture(scope="session", autouse=True)
def _prepared_once_for_all_workers(request):
    """A run in one process is often of one test, so it builds only what that asks for."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        request.getfixturevalue("shared_builds").prepare_home()


@pytest.fixture
def built_bakery(shared_builds, tmp_path):
    """This test's own copy of the bakery, in a folder called riverton."""
    from tests.support.markets import bakery

    return shared_builds.copy(bakery, tmp_path / "riverton")


@pytest.fixture
def run(capsys):
    """Run a command in this process. It gives what was printed, parsed under --json."""
    from service.cli.main import main

    def run(*words, exits=0):
        code = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert code == exits, err
        return json.loads(out) if "--json" in words else out + err

    return run
