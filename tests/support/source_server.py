"""One loopback server that stands in for every public source."""

import json
import re
import shutil
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

from tests.support import source_replies
from tests.support.servers import on_loopback
from warehouse.sources.cache import cache_folder

KEY = "0f1e2d3c4b5a69788796a5b4c3d2e1f00f1e2d3c"


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


# As samples/census_request_rejected_start.html begins.
REJECTED = Reply(b"<html><head><title>Request Rejected</title></head><body>The requested URL was")


def always(reply):
    return lambda _: reply


def at_first(*faults):
    """One fault for each of the first requests, and then the right replies."""
    left = iter(faults)
    return lambda reply: next(left, lambda right: right)(reply)


def cut(where):
    """With status 200, and a length that hides the cut."""
    return lambda reply: Reply(reply.body[: where(reply.body)], reply.status)


def hang_up(after):
    def fault(reply):
        whole = reply.headers | {"Content-Length": len(reply.body)}
        return Reply(reply.body[:after], reply.status, whole)

    return fault


@dataclass
class Sources:
    url: str = ""
    files: dict = field(default_factory=dict)
    acs: dict = field(default_factory=dict)
    faults: dict = field(default_factory=dict)
    """By part of a path, a function from the right `Reply` to the one that is sent."""
    asked: list = field(default_factory=list)
    """`(path, query or form, headers)` of each request."""

    def hold(self, tracts, shops):
        """The real sources never change a file, so what was downloaded before is forgotten."""
        shutil.rmtree(cache_folder(), ignore_errors=True)
        self.files = source_replies.files(tracts, shops) | {
            "interpreter": source_replies.overpass_reply(shops)
        }
        self.acs = source_replies.acs_rows(tracts)
        return self

    @property
    def env(self):
        names = ("CENSUS_FILES", "CENSUS_API", "LODES", "OVERTURE")
        return {f"CANDY_{name}_URL": self.url for name in names} | {
            "CANDY_OVERTURE_CATALOG_URL": f"{self.url}/catalog.json",
            "CANDY_OVERPASS_URL": f"{self.url}/interpreter",
            "CANDY_RETRY_SECONDS": "0.001",
        }

    def answer(self, path, query, headers):
        if "candy-engine" not in headers.get("User-Agent", ""):
            return Reply(status=406)
        if "list-type" in query:
            return self._listing(query)
        if found := re.fullmatch(r"(\d{4})/acs/acs5", path):
            return self._api(self.acs[int(found[1])], query)
        if path not in self.files:
            return Reply(b"<html><title>404</title></html>", 404)
        body, version = self.files[path], {"ETag": f'"{len(self.files[path])}"'}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", headers.get("Range", "")):
            start, end = int(span[1]), min(int(span[2] or len(body)), len(body) - 1)
            if start > end:
                return Reply(status=416)
            part = {"Content-Range": f"bytes {start}-{end}/{len(body)}"}
            return Reply(body[start : end + 1], 206, version | part)
        return Reply(body, headers=version)

    def _listing(self, query):
        """One file or folder a page."""
        prefix, after = query["prefix"], query.get("continuation-token", "")
        inside = (key.removeprefix(prefix) for key in self.files if key.startswith(prefix))
        keys = {prefix + "".join(rest.partition(query["delimiter"])[:2]) for rest in inside}
        keys = sorted(key for key in keys if key > after)
        inner = "".join(
            (
                f"<Contents><Key>{key}</Key><Size>{len(self.files[key])}</Size></Contents>"
                if key in self.files
                else f"<CommonPrefixes><Prefix>{key}</Prefix></CommonPrefixes>"
            )
            + f"<NextContinuationToken>{key}</NextContinuationToken>" * (len(keys) > 1)
            for key in keys[:1]
        )
        space = "http://s3.amazonaws.com/doc/2006-03-01/"
        return Reply(f'<ListBucketResult xmlns="{space}">{inner}</ListBucketResult>'.encode())

    def _api(self, rows, query):
        if query.get("key") != KEY:
            return Reply(b"<html><head><title>Invalid Key</title></head></html>")
        if len(names := query["get"].split(",")) > 50:
            return Reply(b"error: 'get' is limited to 50 variables", 400)
        county = "".join(re.findall(r"\d+", query["in"]))
        table = [
            [
                str(row[name[:-1]] if name[-1] == "E" else source_replies.margin(name[:-1]))
                for name in names
            ]
            + [geoid[:2], geoid[2:5], geoid[5:]]
            for geoid, row in reversed(rows.items())
            if geoid.startswith(county) and names[0][:-1] in row
        ]
        if not table:
            return Reply(status=204)
        return Reply(json.dumps([[*names, "state", "county", "tract"], *table]).encode())


@contextmanager
def public_sources(tls=None):
    # A root of its own, since downloads are cached by URL and ports are used again.
    sources, root = Sources(), f"/{uuid4().hex}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            path, query = (
                unquote(parts.path.removeprefix(root)[1:]),
                dict(parse_qsl(form or parts.query)),
            )
            sources.asked.append((path, query, self.headers))
            reply = sources.answer(path, query, self.headers)
            for part, fault in sources.faults.items():
                reply = fault(reply) if part in path else reply
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(reply.body)

        do_POST = do_GET

        def setup(self):
            if tls:
                self.request = tls.wrap_socket(self.request, True, do_handshake_on_connect=False)
            super().setup()

        def handle(self):
            with suppress(OSError):  # a client that refuses the certificate hangs up
                super().handle()

        def finish(self):
            super().finish()
            if tls:
                self.request.close()

    with on_loopback(Handler) as url:
        sources.url = (url.replace("http", "https") if tls else url) + root
        yield sources
