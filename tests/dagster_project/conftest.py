import signal
import subprocess
import sys

import pytest

from tests.support.processes import environment
from tests.warehouse.sources.conftest import sources  # noqa: F401 - a fixture

KILLED_HALF_WAY = """
import os, signal, sys
from service.cli.main import main
from warehouse.build.staging import Staging

Staging.run_baseline = lambda _: os.kill(os.getpid(), signal.SIGKILL)
main(["build", "--market", sys.argv[1]])
"""


@pytest.fixture
def kill_build():
    """Run `candy build` on a market, and kill it before it publishes."""

    def kill(market):
        done = subprocess.run([sys.executable, "-c", KILLED_HALF_WAY, market], env=environment())
        assert done.returncode == -signal.SIGKILL

    return kill
