"""Work that is done once in a run, by whichever test or worker needs it first."""

import shutil
from contextlib import contextmanager

from filelock import FileLock

from service import call
from tests.support.chains import small_chain
from warehouse.market.home import find_market


class SharedBuilds:
    def __init__(self, folder):
        self._folder = folder

    def copy(self, make, folder):
        """Fill `folder` as `make(folder)` would, already built. The test may change its copy."""
        original = self._folder / f"{make.__module__}.{make.__name__}"
        with self._first_to_ask(original) as first:
            if first:
                shutil.rmtree(original, ignore_errors=True)  # left by a try that failed
                make(original)
                self._build(str(original), original)
        shutil.copytree(original, folder)
        self._publish(original, str(folder))
        return folder

    def prepare_home(self):
        """Compile the kernels and build the bundled markets, and put those in `CANDY_HOME`."""
        with self._first_to_ask(self._folder / "bundled") as first:
            if first:
                for name in ("atlanta", "houston"):
                    self._build(name, self._folder / name)
                # numba keeps what it compiles on disk, where the other workers find it.
                call("find_sites", budget="3M", max_store_loss=0.05)
                call("forecast_orders", weeks=2, runs=10)
                call("calibrate", market=str(small_chain(self._folder / "chain", stores=6)))
        for name in () if first else ("atlanta", "houston"):
            self._publish(self._folder / name, name)

    @contextmanager
    def _first_to_ask(self, original):
        """Other workers wait here until the first has finished."""
        done = original.with_name(f"{original.name}.done")
        with FileLock(f"{original}.lock"):
            yield not done.exists()
            done.touch()

    def _build(self, market, original):
        call("describe_market", market=market)
        shutil.copyfile(find_market(market).warehouse, f"{original}.duckdb")

    def _publish(self, original, market):
        """The product takes any warehouse that was built from the same files."""
        warehouse = find_market(market).warehouse
        warehouse.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(f"{original}.duckdb", warehouse)
