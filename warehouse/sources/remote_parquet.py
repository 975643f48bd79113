"""A Parquet file on a web server, of which only the footer and chosen row groups are fetched."""

import io
from collections.abc import Sequence

import httpx
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.sources.http import Source, name_of

Box = tuple[float, float, float, float]
"""West, south, east, north."""

_TAIL = 2**16


class RemoteParquet:
    def __init__(self, source: Source, path: str, size: int) -> None:
        self._source, self._name = source, name_of(path)
        self._bytes = _Ranges(source, path, size)
        self._bytes.hold(max(size - _TAIL, 0), size)
        try:
            self._file = pq.ParquetFile(self._bytes, pre_buffer=False)
        except (pa.ArrowException, OSError):
            raise source.cut_short(self._name, "it is not a whole Parquet file") from None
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
        self._bytes.hold(min(spans), max(spans))  # one request, not one for each column
        try:
            return self._file.read_row_group(group, columns, use_threads=False)
        except (pa.ArrowException, OSError):
            raise self._source.cut_short(self._name, "a row group cannot be read") from None

    def _columns(self, group: int) -> list[pq.ColumnChunkMetaData]:
        found = self._file.metadata.row_group(group)
        return [found.column(at) for at in range(found.num_columns)]


class _Ranges(io.RawIOBase):
    def __init__(self, source: Source, path: str, size: int) -> None:
        self._source, self._path, self._size = source, path, size
        self._at, self._start, self._held = 0, 0, b""

    def hold(self, start: int, end: int) -> None:
        def read(reply: httpx.Response) -> bytes:
            if reply.status_code != 206 and end - start < self._size:
                raise self._source.error("the server does not give parts of a file (HTTP Range).")
            if len(content := self._source.body(reply)) != end - start:
                raise self._source.cut_short(name_of(self._path), "a part has the wrong length")
            return content

        if not self._start <= start <= end <= self._start + len(self._held):
            asked = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
            self._held, self._start = self._source.fetch(self._path, read, headers=asked), start

    def read(self, size: int = -1) -> bytes:
        start, end = self._at, self._size if size < 0 else min(self._at + size, self._size)
        self.hold(start, end)
        self._at = end
        return self._held[start - self._start : end - self._start]

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def seekable(self) -> bool:
        return True

    def readable(self) -> bool:
        return True
