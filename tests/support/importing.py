"""Files in each format, a stand-in for the batch geocoder, and imports that write nothing."""

import csv
import io
import re
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest

from tests.support.servers import on_loopback
from warehouse.imports.kinds import read_batch
from warehouse.imports.report import Report
from warehouse.market.home import BUNDLED, find_market
from warehouse.market.inputs import read_inputs
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import Choices, NeedsChoice

ATLANTA = read_inputs(find_market(str(BUNDLED / "atlanta")))
NEW_MARKET = ATLANTA.changed(dict.fromkeys(n for n in ATLANTA.files if n != "market.toml"))
"""Atlanta's settings, with no tables."""
TINY = NEW_MARKET.changed({"zones.csv": b"lon,lat,pop\n-84.4,33.7,9\n-84.2,33.9,9\n"})
FILES = Path(__file__).parents[1] / "data" / "files"


def read(content, kind="stores", inputs=ATLANTA, **choices):
    """The good `rows`, the `bad` ones' causes by line, and what was `said`, by code."""
    if isinstance(content, str):
        content = content.encode()
    file = UserFile("mine", content) if isinstance(content, bytes) else UserFile.at(content)
    batch = read_batch(kind, file, inputs, Choices(**{"geocode": True} | choices))
    report = Report.of(batch)
    said = {one["code"]: one["message"] for one in report.notes + report.warnings}
    bad = {row["line"]: row["cause"] for row in report.bad_rows}
    return SimpleNamespace(batch=batch, report=report, rows=batch.good, bad=bad, said=said)


def read_tiny(content, kind="stores", inputs=TINY, **choices):
    """Quicker, where the market does not matter."""
    return read(content, kind, inputs, **choices)


def asked(*arguments, **choices):
    """The question that reading a file raises."""
    with pytest.raises(NeedsChoice) as caught:
        read_tiny(*arguments, **choices)
    return caught.value


def table(rows):
    """As a spreadsheet saves CSV: every row as wide as the widest."""
    width = max(map(len, rows))
    csv.writer(text := io.StringIO()).writerows([*row, *[""] * (width - len(row))] for row in rows)
    return text.getvalue()


def workbook(rows=None, edit=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    edit(sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


SAVES = [table, workbook]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@contextmanager
def batch_geocoder(known):
    """On loopback. `known` has `(quality, lon, lat)` by street; `status` and `body` spoil it."""
    service = SimpleNamespace(url="", status=200, body=None, asked=[], paths=[])

    def answer(number, street, *rest):
        given = [number, ", ".join([street, *rest])]
        quality, *point = known.get(street, ["No_Match"])
        found = ["Match", quality, street.upper(), ",".join(map(str, point)), "1", "R"]
        return given + (found if point else [quality])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            sent = re.search(r'name="addressFile".*?\r\n\r\n(.*?)\r\n\r\n--', form, re.S)[1]
            service.asked += (rows := list(csv.reader(sent.splitlines())))
            service.paths.append(self.path)
            csv.writer(reply := io.StringIO()).writerows(answer(*row) for row in reversed(rows))
            self.send_response(service.status if "Public_AR_Current" in form else 400)
            self.end_headers()
            self.wfile.write((service.body or reply.getvalue()).encode())

    with on_loopback(Handler) as url:
        service.url = f"{url}/locations/onelineaddress"
        yield service
