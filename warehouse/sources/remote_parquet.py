"""A Parquet file on a web server, of which only the footer and chosen row groups are fetched."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.sources.http import Source, name_of

Box = tuple[float, float, float, float]
"""West, south, east, north."""

T = TypeVar("T")

_ENDING = 8  # the footer's length, and the format's mark
_TAIL = 2**16  # what Arrow reads at first, however short the footer


class RemoteParquet:
    def __init__(self, source: Source, path: str, size: int) -> None:
        self._bytes = _Ranges(source, path, size)
        footer = self._bytes.parsed(max(size - _ENDING, 0), size, self._footer_length)
        opened = partial(pq.ParquetFile, self._bytes, pre_buffer=False)
        self._file = self._bytes.parsed(max(size - max(footer, _TAIL), 0), size, opened)
        self.schema: pa.Schema = self._file.schema_arrow

    def groups_within(self, box: Box) -> list[int]:
        """The row groups whose `bbox` statistics do not rule the box out."""
        west, south, east, north = box
        limits = {"bbox.xmin": (west, east), "bbox.ymin": (south, north)}

        def may_hold(column: pq.ColumnChunkMetaData) -> bool:
            seen, limit = column.statistics, limits.get(column.path_in_schema)
            if not (limit and seen and seen.has_min_max):
                return True
            return bool(seen.max >= limit[0] and seen.min <= limit[1])

        groups = range(self._file.num_row_groups)
        return [group for group in groups if all(map(may_hold, self._columns(group)))]

    def read(self, group: int, columns: Sequence[str]) -> pa.Table:
        spans = []
        for one in self._columns(group):
            if one.path_in_schema.partition(".")[0] in columns:
                start = one.dictionary_page_offset or one.data_page_offset
                spans += [start, start + one.total_compressed_size]
        read = partial(self._file.read_row_group, group, columns, use_threads=False)
        return self._bytes.parsed(min(spans), max(spans), read)  # one request for all columns

    def _footer_length(self) -> int:
        self._bytes.seek(-_ENDING, io.SEEK_END)
        if not (ending := self._bytes.read()).endswith(b"PAR1"):
            raise OSError("It does not end as Parquet does.")
        return int.from_bytes(ending[:4], "little") + _ENDING

    def _columns(self, group: int) -> list[pq.ColumnChunkMetaData]:
        found = self._file.metadata.row_group(group)
        return [found.column(at) for at in range(found.num_columns)]


class _Ranges(io.RawIOBase):
    def __init__(self, source: Source, path: str, size: int) -> None:
        self._source, self._path, self._size = source, path, size
        self._at, self._start, self._held = 0, 0, b""

    def parsed(self, start: int, end: int, parse: Callable[[], T]) -> T:
        """What `parse` makes of the file while these bytes are held. Only then are they cached."""

        def read(content: bytes) -> T:
            if len(content) != end - start:
                raise self._source.cut_short(name_of(self._path), "a part has the wrong length")
            self._held, self._start = content, start
            try:
                return parse()
            except (pa.ArrowException, OSError):
                raise self._source.cut_short(name_of(self._path), "it is not Parquet") from None

        asked = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        return self._source.fetch(self._path, read, headers=asked)

    def read(self, size: int = -1) -> bytes:
        start, end = self._at, self._size if size < 0 else min(self._at + size, self._size)
        if not self._start <= start <= end <= self._start + len(self._held):
            raise OSError("These bytes were not fetched.")
        self._at = end
        return self._held[start - self._start : end - self._start]

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def seekable(self) -> bool:
        return True

    def readable(self) -> bool:
        return True
