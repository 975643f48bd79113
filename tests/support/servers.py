"""Real servers on free loopback ports: `candy serve`, and stand-ins for outside services."""

import json
import re
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.support.processes import CANDY, environment, stop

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
            stop(process)


@contextmanager
def started_again(server, **env):
    """At the same address, which is where the page will look for it."""
    words = [*CANDY, "serve", "--no-browser", "--port", str(urlsplit(server.url).port)]
    with subprocess.Popen(words, env=environment(**NO_GEOCODER | env)) as process:
        try:
            yield
        finally:
            process.kill()


def assistant(url=None, *flags, mode="auto", **env):
    """The official MCP client, for `async with`: on a server's URL, or else on `candy mcp`."""
    from mcp import Client, StdioServerParameters

    command, *words = [*CANDY, "mcp", *map(str, flags)]
    stdio = StdioServerParameters(command=command, args=words, env=environment(**NO_GEOCODER | env))
    return Client(f"{url}/mcp" if url else stdio, mode=mode)


@dataclass
class StandIn:
    """An outside service, on loopback. Set what it answers, and read what it was asked."""

    url: str = ""
    status: int = 200
    body: bytes = b""
    asked: list = field(default_factory=list)
    """`(time, query, headers)` of each request."""


@contextmanager
def on_loopback(handler):
    """The URL of a quiet server that answers with `handler`."""
    handler.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def stand_in(body=b""):
    service = StandIn(body=body)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            query = dict(parse_qsl(urlsplit(self.path).query))
            service.asked.append((time.monotonic(), query, self.headers))
            self.send_response(service.status)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(service.body)

    with on_loopback(Handler) as url:
        # A path of its own, since answers are remembered by URL and ports are used again.
        service.url = f"{url}/{uuid.uuid4().hex}"
        yield service


def census_reply(*matches):
    """What the Census geocoder would say of these `(address, lon, lat)`."""
    found = [{"matchedAddress": name, "coordinates": {"x": x, "y": y}} for name, x, y in matches]
    return json.dumps({"result": {"addressMatches": found}}).encode()


def until(condition, seconds=120):
    """Wait for `condition()` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def _announced(process, log):
    def url():
        assert process.poll() is None, f"The server stopped:\n{log.read_text('utf-8')}"
        return re.search(r"Serving at (\S+) ", log.read_text("utf-8"))

    return until(url, 300)[1]
