"""Telling a file's format from its content, and unpacking it within limits."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from xml.etree import ElementTree

from candy_engine.errors import InputError
from warehouse.readers.delimited import read_delimited
from warehouse.readers.input_table import Choices, FileLimits, InputTable, pick_part
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.text import read_file, reading

_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_TABLES = (".shp", ".gpkg", ".geojson", ".parquet", ".xlsx", ".csv", ".tsv")
_WORKBOOK = "xl/workbook.xml"
_JSON = re.compile(rb'[\xef\xbb\xbf\xff\xfe\s\0]*\{[\s\0]*"')
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"<?xml": "XML, such as KML",
}


class UserFile(NamedTuple):
    name: str
    content: bytes
    parts: Mapping[str, bytes] = {}
    """A shapefile's files, by ending."""
    path: Path | None = None
    """Where the content still is, if it has not been read."""

    @classmethod
    def unread(cls, path: Path) -> "UserFile":
        """For a file that may be too large to hold. A pipe can be read only once."""
        return cls(path.name, b"", path=path) if path.is_file() else cls.at(path)

    def open(self) -> IO[bytes]:
        if self.path is None:
            return io.BytesIO(self.content)
        with reading(self.path):
            return self.path.open("rb")

    def loaded(self) -> "UserFile":
        return self.at(self.path) if self.path else self

    @classmethod
    def at(cls, path: Path) -> "UserFile":
        content = read_file(path)
        if path.suffix.lower() not in _SHAPEFILE_PARTS:
            return cls(path.name, content)
        beside = (other for other in path.parent.iterdir() if other.stem == path.stem)
        found = {p.suffix.lower(): p for p in beside if p.suffix.lower() in _SHAPEFILE_PARTS}
        return cls(path.name, content, {ending: read_file(p) for ending, p in found.items()})


def read_any_format(file: UserFile, schema: TargetSchema, choices: Choices) -> InputTable:
    """The table in a file of any format that we read."""
    with damage_explained():
        return _read(_unpacked(file, choices), schema, choices)


def sheet_names(file: UserFile) -> list[str]:
    """The visible sheets of a workbook that has been read. Any other file has none."""
    if not is_workbook(file.content):
        return []
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        sheets = ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind(".//{*}sheet")
    return [one.get("name", "") for one in sheets if one.get("state", "visible") == "visible"]


def is_workbook(content: bytes) -> bool:
    if not content.startswith(b"PK\3\4"):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return _WORKBOOK in archive.namelist()


def is_delimited(name: str, start: bytes) -> bool:
    """Whether a file that starts so can only be CSV or TSV."""
    others = (b"\0\0\x27\x0a", b"SQLite format 3\0", b"PAR1", b"PK\3\4", *_NOT_READ)
    return not (start.startswith(others) or _JSON.match(start) or name.lower().endswith("json"))


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        detail = re.sub(r"\S*[/\\]\S+", "...", str(error))[:120].rstrip(".") or "no detail"
        raise InputError(f"It is damaged or cut short ({detail}). Save it again.") from error


def _read(file: UserFile, schema: TargetSchema, choices: Choices) -> InputTable:
    # Each reader's library is slow to load, so only the one that is needed is.
    content = file.content
    if file.parts or content.startswith(b"\0\0\x27\x0a"):
        from warehouse.readers.gdal import read_shapefile

        return read_shapefile(file.parts or {".shp": content}, choices)
    if content.startswith(b"SQLite format 3\0"):
        from warehouse.readers.gdal import read_geopackage

        return read_geopackage(content, schema.title, choices)
    if content.startswith(b"PAR1"):
        from warehouse.readers.parquet import read_parquet

        return read_parquet(content, choices.limits)
    if content.startswith(b"PK\3\4"):
        from warehouse.readers.workbook import read_workbook

        return read_workbook(content, schema, choices)
    if _JSON.match(content) or file.name.lower().endswith("json"):
        from warehouse.readers.geojson import read_geojson

        return read_geojson(content, choices)
    for start, what in _NOT_READ.items():
        if content.startswith(start):
            raise InputError(f"This is {what}. Save the table as xlsx, CSV or GeoJSON.")
    return read_delimited(content, schema, choices)


def _unpacked(file: UserFile, choices: Choices) -> UserFile:
    if file.content.startswith(b"\x1f\x8b"):
        return UserFile(file.name, _gunzipped(file.content, choices.limits))
    if not file.content.startswith(b"PK\3\4"):
        return file
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        members = {PurePosixPath(member.filename): member for member in archive.infolist()}
        if PurePosixPath(_WORKBOOK) in members:
            return file
        # zipfile reads no more than the stated sizes.
        choices.limits.check_size(sum(member.file_size for member in members.values()))
        tables = [p for p in members if p.suffix.lower() in _TABLES and p.name[0] != "."]
        if not tables:
            raise InputError("It holds no table that can be read. Save the table as xlsx or CSV.")
        names = [path.name for path in tables]
        name = pick_part(names, choices.sheet if names[1:] else None, "", "file")
        path = tables[names.index(name)]
        if path.suffix.lower() != ".shp":
            return UserFile(file.name, archive.read(members[path]))
        parts = {
            other.suffix.lower(): archive.read(member)
            for other, member in members.items()
            if other.suffix.lower() in _SHAPEFILE_PARTS and other.with_suffix(path.suffix) == path
        }
        return UserFile(file.name, b"", parts)


def _gunzipped(content: bytes, limits: FileLimits) -> bytes:
    with gzip.open(io.BytesIO(content)) as packed:
        size = 0
        while chunk := packed.read(2**20):  # measured first, so that a refusal holds nothing
            limits.check_size(size := size + len(chunk))
    return gzip.decompress(content)
