"""The context of a server's caller, who may leave at any time and shares its markets' builds."""

from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Thread

from candy_engine.errors import InputError
from candy_engine.progress import Progress, checkpoint, report
from candy_engine.wording import is_plain, plain_words
from service.core.builds import current_build, loaded_build
from service.core.operation import Context
from service.core.requests import Request
from service.core.updates import WORKING
from warehouse.build.published import Build
from warehouse.market.home import MarketFolder
from warehouse.progress import without_bars

_SECONDS_BETWEEN_CHECKS = 0.1
_loading: dict[Path, Future[Build]] = {}
_starting = Lock()


@dataclass(frozen=True)
class ServedContext(Context):
    """A build has a thread of its own, so it goes on for the others if its first caller leaves."""

    def build(self, request: Request) -> Build:
        folder = self.folder(request.market)
        build = None if folder.warehouse in _loading else loaded_build(folder)
        while not build:
            report(lambda: Progress("Loading the market", 0))
            loading, is_ours = self._load(folder)
            while not wait([loading], _SECONDS_BETWEEN_CHECKS).done:
                checkpoint()
            # One that began before this call may have missed an edit that the caller has made.
            build = loading.result() if is_ours else loaded_build(folder)
            report(lambda: WORKING)
        return request.within_reach(build)

    def _load(self, folder: MarketFolder) -> tuple[Future[Build], bool]:
        """The market's one running load, and whether this call began it."""
        with _starting:
            if running := _loading.get(folder.warehouse):
                return running, False
            loading = _loading[folder.warehouse] = Future()

        @plain_words(is_plain())  # only the caller who began a load is told why it failed
        def load() -> None:
            try:
                loading.set_result(self._loaded(folder))
            except BaseException as error:
                loading.set_exception(error)

        Thread(target=load, name="build").start()
        return loading, True

    def _loaded(self, folder: MarketFolder) -> Build:
        try:
            with without_bars():
                build = current_build(folder, self.say)
                with suppress(InputError):  # a caller who needs a demand model will be told
                    _ = build.market  # once, where each waiting caller would make its own
            return build
        finally:
            del _loading[folder.warehouse]
