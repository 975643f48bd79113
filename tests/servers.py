"""A real `candy serve`, in a process of its own, on a free loopback port."""

import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support import CANDY, environment

NO_GEOCODER = {"CANDY_CENSUS_GEOCODER_URL": "off"}


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    http: httpx.Client
    """A client whose base URL is the server's. It sends no token."""
    log: Path

    def call(self, operation, **arguments):
        reply = self.http.post(f"/api/{operation}", json=arguments)
        assert reply.status_code == 200, reply.text
        return reply.json()


@contextmanager
def serving(*flags, **env):
    """`with serving("--public", CANDY_TOKEN="x") as server:` and then `server.url`."""
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "server.log"
        with log.open("w") as sink:
            process = subprocess.Popen(
                [*CANDY, "serve", "--port", "0", *map(str, flags)],
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                env=environment(**NO_GEOCODER | env),
            )
        try:
            url = _announced(process, log)
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as http:
                yield Server(url, process, http, log)
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def until(condition, seconds=120):
    """Wait for `condition()` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def _announced(process, log):
    def url():
        assert process.poll() is None, f"The server stopped:\n{log.read_text()}"
        return re.search(r"Serving at (\S+) ", log.read_text())

    return until(url, 300)[1]
