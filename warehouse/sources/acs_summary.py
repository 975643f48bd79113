"""The ACS table-based Summary File. It needs no key, and each table covers the whole country."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from warehouse.sources.acs_cells import Figures, Labels, figure, label_path
from warehouse.sources.downloads import download
from warehouse.sources.hosts import SUMMARY_FILE as SOURCE
from warehouse.sources.http import Source
from warehouse.sources.replies import as_rows, lacking, require

TRACTS = "1400000US"
_LONGEST_LINE = 2**20


class SummaryFile:
    source: Source = SOURCE

    def __init__(self, year: int) -> None:
        self.year = year

    def path(self, table: str) -> str:
        layout = "table-based-SF/data" if self.year > 2020 else "prototype"
        return f"{self._root}/{layout}/5YRData/acsdt5y{self.year}-{table.lower()}.dat"

    def batches(self, cells: Sequence[str]) -> list[Sequence[str]]:
        """The cells of each table, which is one file."""
        return [list(own) for _, own in groupby(sorted(cells), _table_of)]

    def figures(self, batch: Sequence[str], tracts: Collection[str]) -> Figures:
        """The cells of every tract in the counties of `tracts`."""
        prefixes = {TRACTS + geoid[:5] for geoid in tracts}

        def read(file: Path) -> Figures:
            with file.open("rb") as table:
                chunks = iter(partial(table.read, _LONGEST_LINE), b"")
                rows, last = matching_rows(chunks, file.name, prefixes, batch)
            # A file cut at the end of a line looks whole, but for stopping before our tracts.
            if unseen := [one for one in tracts if one not in rows and TRACTS + one > last]:
                raise SOURCE.cut_short(file.name, f"it ends before {lacking(unseen)}")
            return rows

        return download(SOURCE, self.path(_table_of(batch[0])), read)

    def labels(self, table: str) -> Labels:
        path = (
            f"{self._root}/table-based-SF/documentation/ACS{self.year}5YR_Table_Shells.txt"
            if self.year > 2020
            else f"{self._root}/prototype/ACS{self.year}_Table_Shells.csv"
        )
        return download(SOURCE, path, lambda file: shell_labels(file.read_bytes(), table))

    @property
    def _root(self) -> str:
        return f"programs-surveys/acs/summary_file/{self.year}"


def matching_rows(
    chunks: Iterable[bytes], name: str, prefixes: Collection[str], cells: Sequence[str]
) -> tuple[Figures, str]:
    """The rows whose GEO_ID has one of the prefixes, and the last GEO_ID of any row.

    No other row is held or even split.
    """
    wanted = re.compile(rf"\n((?:{'|'.join(sorted(prefixes))})[^\n]*)".encode())
    header: list[str] = []
    found: Figures = {}
    rest = last = b""
    for chunk in chunks:
        rest += chunk
        if not header and b"\n" in rest:
            header = checked_header(rest, name, cells)
        end = rest.rfind(b"\n")
        for line in wanted.findall(rest, 0, max(end, 0)):
            values = line.decode(errors="replace").rstrip("\r").split("|")
            if len(values) != len(header):
                raise SOURCE.cut_short(name, f"the row {values[0][:30]} is not whole")
            row = dict(zip(header, values, strict=True))
            found[values[0].partition("US")[2]] = {
                cell: figure(SOURCE, *(row[column] for column in _columns(cell))) for cell in cells
            }
        if (start := rest.rfind(b"\n", 0, max(end, 0))) >= 0:
            last = rest[start:end].strip() or last
        if len(rest := rest[max(end, 0) :]) > _LONGEST_LINE:
            raise SOURCE.error(f"{name} is not a table of short lines.")
    header = header or checked_header(rest, name, cells)
    if rest.strip() and (rest.count(b"|") + 1 != len(header) or wanted.match(rest)):
        raise SOURCE.cut_short(name, "its last row is not whole")
    return found, last.partition(b"|")[0].decode(errors="replace")


def shell_labels(content: bytes, table: str) -> Labels:
    """A table shell gives only the last step of each label, and how far it is indented."""
    columns = ("Table ID", "Indent", "Unique ID", "Label")
    labels: Labels = {}
    steps: list[str] = []
    rows = as_rows(SOURCE, content, what := "the file of table shells", columns)
    if rows[-1]["Table ID"] <= table:
        raise SOURCE.cut_short(what, f"it ends before the end of {table}")
    for row in rows:
        if row["Table ID"] == table and re.fullmatch(r"\d+(\.0*)?", row["Indent"] or ""):
            steps[int(float(row["Indent"])) :] = [row["Label"]]
            if row["Unique ID"]:
                labels[label_path(steps)] = row["Unique ID"]
    return labels


def checked_header(start: bytes, name: str, cells: Sequence[str]) -> list[str]:
    SOURCE.refuse_page(start[:4096], name)
    line = start.partition(b"\n")[0].decode("utf-8-sig", errors="replace").strip()
    header = line.split("|") if line else []
    require(SOURCE, name, header, ["GEO_ID", *(one for cell in cells for one in _columns(cell))])
    return header


def _table_of(cell: str) -> str:
    return cell.partition("_")[0]


def _columns(cell: str) -> tuple[str, str]:
    return cell.replace("_", "_E"), cell.replace("_", "_M")
