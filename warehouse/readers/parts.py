"""A table that may be too large to hold as text, read a part at a time."""

import gzip
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import IO, cast

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from candy_engine.errors import InputError
from candy_engine.progress import Progress, report
from warehouse.readers.delimited import Layout, read_further, read_start
from warehouse.readers.formats import UserFile, damage_explained, is_delimited, read_any_format
from warehouse.readers.input_table import Choices, FileLimits, InputTable
from warehouse.readers.target_schema import TargetSchema
from warehouse.readers.text import decode, encoding_of

_READ_WHOLE = 1_000_000  # bytes
_FIRST_BLOCK, _BLOCK = 200_000, 8_000_000  # characters
_LINES_IN_A_CELL = 50
_CELLS_AT_ONCE = 2_000_000
_TEXT_FILES = (".csv", ".tsv", ".txt")

Opener = Callable[[], IO[bytes]]


def read_in_parts(file: UserFile, schema: TargetSchema, choices: Choices) -> Iterator[InputTable]:
    """Tables with the same headers. `choices.limits` holds for text and Parquet.

    Other formats come as one part, within the limits of any file.
    """
    with damage_explained():
        with file.open() as stream:
            if stream.read(4) == b"PAR1":
                rows = pq.read_metadata(stream).num_rows
                yield from _reported(_parquet_parts(stream, choices.limits), rows)
                return
        opener = unpacking(file, choices.sheet)
        with opener() as stream:
            head = stream.read(_READ_WHOLE)
        if len(head) == _READ_WHOLE and is_delimited(file.name, head):
            lines = _check_text(opener, choices.limits)
            with opener() as stream:
                yield from _reported(_text_parts(stream, head, schema, choices), lines)
            return
    yield read_any_format(file.loaded(), schema, replace(choices, limits=FileLimits()))


def _reported(parts: Iterator[InputTable], rows: int) -> Iterator[InputTable]:
    done = 0
    for part in parts:
        report(partial(Progress, "Reading the file", min(done / max(rows, 1), 1)))
        done += len(part.lines)
        yield part
    report(partial(Progress, "Checking the rows", 0))


def unpacking(file: UserFile, wanted: str | None) -> Opener:
    """Opens the text in a gzipped or zipped file, or else the file itself."""
    with file.open() as stream:
        start, names = stream.read(4), []
        if start == b"PK\3\4":
            names = [n for n in zipfile.ZipFile(stream).namelist() if "/." not in f"/{n}"]
    if start.startswith(b"\x1f\x8b"):
        return lambda: cast(IO[bytes], gzip.open(file.path or file.open()))
    names = [name for name in names if wanted in (None, name.rpartition("/")[2]) and "." in name]
    if len(names) == 1 and names[0].lower().endswith(_TEXT_FILES):
        return lambda: zipfile.ZipFile(file.path or file.open()).open(names[0])
    return file.open


def _check_text(opener: Opener, limits: FileLimits) -> int:
    """How many lines it has."""
    size = lines = 0
    with opener() as stream:
        while block := stream.read(_BLOCK):
            limits.check_size(size := size + len(block))
            lines += block.count(b"\n") or block.count(b"\r")
    limits.check_lines(lines)
    return lines


def _text_parts(
    stream: IO[bytes], head: bytes, schema: TargetSchema, choices: Choices
) -> Iterator[InputTable]:
    """The first lines are read with every care. Polars takes each later block that is plain."""
    encoding = choices.encoding or (encoding_of(head) if b"\0" in head else None)
    decode(b"", encoding)  # refuses an encoding that is not known
    # Latin-1 passes bytes on as they are, since the first accent may come late in the file.
    with io.TextIOWrapper(stream, encoding or "latin-1") as text:

        def block(size: int) -> bytes:
            found = text.read(size) + text.readline(_BLOCK)
            if len(found) >= size + _BLOCK:
                raise InputError("It has a line of several million characters.")
            if found.count('"') % 2:  # a cell may hold line breaks
                for _ in range(_LINES_IN_A_CELL):
                    found += (line := text.readline(_BLOCK))
                    if line.count('"') % 2:
                        break
            return found.encode("utf-8" if encoding else "latin-1")

        first = block(_FIRST_BLOCK)
        table, layout = read_start(first, schema, replace(choices, encoding=encoding and "utf-8"))
        line = first.count(b"\n")
        yield table
        while content := block(_BLOCK):
            if not content.isascii() or b"\0" in content or content.endswith(b"\x1a"):
                content = decode(content, "utf-8" if _is_utf8(content) else None).encode()
            plain = _plain_block(content, line, layout)
            yield plain or read_further(content.decode(), line, layout, schema)
            line += content.count(b"\n")


def _is_utf8(content: bytes) -> bool:
    with suppress(UnicodeError):
        return bool(content.decode())
    return False


def _plain_block(content: bytes, before: int, layout: Layout) -> InputTable | None:
    """None unless each line is one row of the header's width, or is empty, or is the header."""
    heading, separator = layout.heading, layout.separator
    width, count = len(heading.headers), content.count(b"\n") + (not content.endswith(b"\n"))
    quoted = content.startswith(b'"') or b'\n"' in content or f'{separator}"'.encode() in content
    if f'{separator} "'.encode() in content:
        return None
    for columns in (width, width + 1):  # some programs end each row with a separator
        with suppress(pl.exceptions.PolarsError):
            rows = pl.read_csv(
                content,
                has_header=False,
                separator=separator,
                quote_char='"' if quoted else None,
                schema={str(at): pl.String for at in range(columns)},
            ).fill_null("")
            break
    else:
        return None
    filled = rows.select(pl.sum_horizontal(pl.all() != "")).to_series()
    if len(rows) != count or (filled == 1).any() or (columns > width and (rows[:, -1] != "").any()):
        return None
    keep = filled > 0
    for above in (cells for cells in layout.top if len(cells) == width):
        keep &= ~rows.select(pl.all_horizontal(pl.nth(at) == c for at, c in enumerate(above)))[:, 0]
    lines = pl.int_range(before + 1, before + count + 1, eager=True).filter(keep)
    cells = rows.filter(keep).get_columns()[:width]
    table = InputTable(layout.form, list(heading.headers), cells, lines, "line")
    table.titles, table.groups = list(heading.titles), dict(enumerate(heading.groups))
    return table


def _parquet_parts(stream: IO[bytes], limits: FileLimits) -> Iterator[InputTable]:
    facts = pq.read_metadata(stream)
    if facts.num_rows > limits.rows:
        raise InputError(f"It has {facts.num_rows:,} rows, and the limit is {limits.rows:,}.")
    limits.check_cells(facts.num_rows * facts.num_columns)
    limits.check_size(
        sum(facts.row_group(at).total_byte_size for at in range(facts.num_row_groups))
    )
    fields = [one for one in facts.schema.to_arrow_schema() if not pa.types.is_nested(one.type)]
    names = [one.name for one in fields if "binary" not in str(one.type)]
    # Text that repeats is stored once, and is never spelled out.
    texts = [one.name for one in fields if "string" in str(one.type)]
    file = pq.ParquetFile(stream, read_dictionary=texts, arrow_extensions_enabled=False)
    done = 0
    for batch in file.iter_batches(_CELLS_AT_ONCE // max(len(names), 4), columns=names):
        batch.validate(full=True)  # text that is not UTF-8 would crash the process
        lines = pl.int_range(done + 1, (done := done + len(batch)) + 1, eager=True)
        headers = [name.strip() for name in batch.schema.names]
        yield InputTable("Parquet", headers, list(map(_series, batch.columns)), lines)


def _series(column: pa.Array) -> pl.Series:
    if pa.types.is_dictionary(column.type):
        return pl.Series(column.dictionary).gather(pl.Series(column.indices))
    return pl.Series(column)
