"""How soon the dashboard opens a market, and what a frame costs while its map is dragged."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import psutil

from service import call
from service.features.market import creation
from tests.support.browser import chromium
from tests.support.servers import serving
from warehouse.market.home import SETTINGS_FILE, lay_out
from warehouse.national import tables

STORES, COMPETITORS = 3_000, 8_000
_STEPS, _PIXELS_A_STEP = 60, 8
_FRAME = "() => new Promise(requestAnimationFrame)"
_OPEN = "main[aria-busy=false]:has(#legend):has(#surface[data-ready])"


def report() -> None:
    """It needs Chromium. `CANDY_HOME` is an empty folder."""
    _make_the_country(Path(os.environ["CANDY_HOME"]) / "markets" / "us")
    for market in ("atlanta", "houston"):
        call("describe_market", market=market)
    print("| Market | What | Clock | CPU |\n|---|---|--:|--:|")
    for market in ("atlanta", "us"):
        for row in measured(market):
            print(f"| {market} | {' | '.join(row)} |", flush=True)


def _make_the_country(folder: Path) -> None:
    tracts, random = tables.tracts(), np.random.default_rng(1)
    start = creation.in_area(creation.starting_files("us", "blank"), creation.Area(us=True))
    files = {SETTINGS_FILE: start.files[SETTINGS_FILE]}
    for name, count in (("stores", STORES), ("competitors", COMPETITORS)):
        points = tracts["lon", "lat"][random.choice(len(tracts), count, replace=False)]
        named = points.with_row_index("id").with_columns(name=pl.format("Shop {}", "id"))
        files[f"{name}.csv"] = named.write_csv().encode()
    lay_out(folder, files)
    call("describe_market", market="us")


def measured(market: str) -> Iterator[tuple[str, str, str]]:
    # A server loads its default market as it starts, so that is another one.
    with serving(CANDY_MARKET="houston") as server, chromium() as browser:
        for state in ("a new server", "a server that has it loaded"):
            # Not `open_tab`, which passes every request through this process.
            with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
                page = context.new_page()
                page.set_default_timeout(120_000)
                _let_the_window_open(page)
                clock, cpu = _timed(_open, page, f"{server.url}/#market={market}")
                yield f"Opening, on {state}", f"{clock:.1f} s", f"{cpu:.1f} s"
                if state != "a new server":
                    yield from _panning(page)


def _let_the_window_open(page: Any) -> None:
    """A new window keeps Chromium busy for a while, which is no part of opening a market."""
    for _ in range(20):
        if _timed(page.wait_for_timeout, 500)[1] < 0.05:
            return


def _open(page: Any, url: str) -> None:
    page.goto(url)
    page.wait_for_selector(_OPEN, state="attached")
    page.wait_for_selector("#outcome [data-figure=market]")
    for _ in range(2):
        page.evaluate(_FRAME)


def _panning(page: Any) -> Iterator[tuple[str, str, str]]:
    for view, presses in (("the whole market", 0), ("4 times closer", 4), ("32 times closer", 10)):
        page.locator(".zoom button").last.click()
        for _ in range(presses):
            page.locator("#surface").press("+")
        page.evaluate(_FRAME)
        clock, cpu = (1e3 * seconds / _STEPS for seconds in _timed(_drag, page))
        yield f"A frame of a drag, {view}", f"{clock:.0f} ms", f"{cpu:.0f} ms"


def _drag(page: Any) -> None:
    """Across half of the map. Chromium takes each move in a frame of its own."""
    box = page.locator("#surface").bounding_box()
    x, y = box["x"] + box["width"] - 40, box["y"] + 0.2 * box["height"]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - _STEPS * _PIXELS_A_STEP, y + _STEPS, steps=_STEPS)
    page.evaluate(_FRAME)
    page.mouse.up()


def _timed(work: Callable[..., None], *args: object) -> tuple[float, float]:
    """Seconds by the clock, and of CPU in the server, the browser and its driver."""
    before, start = _cpu_seconds(), time.perf_counter()
    work(*args)
    clock = time.perf_counter() - start
    return clock, sum(used - before.get(pid, 0) for pid, used in _cpu_seconds().items())


def _cpu_seconds() -> dict[int, float]:
    used = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            used[process.pid] = sum(process.cpu_times()[:2])
    return used
