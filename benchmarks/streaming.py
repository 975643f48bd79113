"""The memory that streaming a synthetic Summary File table of 300 MB takes."""

import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.measure import Row, duration, peak_bytes

_BYTES = 300 * 2**20
_CELLS = [f"B05006_{cell:03}" for cell in range(1, 179)]
_VALUES = "|1234|567" * len(_CELLS)
_TRACTS = [f"13121{tract:06}" for tract in range(1200)]


class _Table(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        names = "|".join(cell.replace("_", f"_{kind}") for cell in _CELLS for kind in "EM")
        self.wfile.write(f"GEO_ID|{names}\n".encode())
        self.wfile.write("".join(f"1400000US{one}{_VALUES}\n" for one in _TRACTS).encode())
        others = f"1400000US48201000100{_VALUES}\n".encode() * 1000
        for _ in range(_BYTES // len(others) + 1):
            self.wfile.write(others)

    def log_message(self, *_: object) -> None:
        pass


def _stream(url: str) -> tuple[int, float]:
    from warehouse.sources.acs_summary import SummaryFile

    os.environ["CANDY_CENSUS_FILES_URL"] = url
    before, start = peak_bytes(), time.perf_counter()
    assert len(SummaryFile(2024).figures(_CELLS[:13], _TRACTS)) == len(_TRACTS)
    return peak_bytes() - before, time.perf_counter() - start


def summary_file() -> Iterator[Row]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Table) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
            url = f"http://127.0.0.1:{server.server_port}"
            extra, seconds = apart.submit(_stream, url).result()
        server.shutdown()
    ours = f"{extra / 2**20:.0f} MB more, in {duration(seconds)}"
    yield Row("Streaming a Summary File table", ours, "the table: 300 MB", f"{extra / _BYTES:.2f}x")
