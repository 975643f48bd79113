"""Parquet, and GeoParquet with its shapes as WKB."""

import io
import json
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from candy_engine.errors import InputError
from warehouse.readers.input_table import FileLimits, InputTable, row_numbers


def read_parquet(content: bytes, limits: FileLimits) -> InputTable:
    facts = pq.read_metadata(io.BytesIO(content))
    groups = [facts.row_group(at) for at in range(facts.num_row_groups)]
    chunks = [group.column(at) for group in groups for at in range(facts.num_columns)]
    limits.check_cells(sum(chunk.num_values for chunk in chunks))
    limits.check_size(sum(chunk.total_uncompressed_size for chunk in chunks))
    # Text that repeats is stored once, so it is measured before it is spelled out.
    texts = [chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    file = pq.ParquetFile(
        io.BytesIO(content), read_dictionary=list(set(texts)), arrow_extensions_enabled=False
    )
    arrow = file.read()
    limits.check_size(
        sum(_decoded_size(part) for column in arrow.columns for part in column.chunks)
    )

    shapes, crs = None, None
    if geo := json.loads((facts.metadata or {}).get(b"geo", b"null")):
        import shapely

        name = geo["primary_column"]
        if geo["columns"][name].get("encoding", "WKB").upper() != "WKB":
            raise InputError("Its shapes are not stored as WKB. Save it with that encoding.")
        shapes = shapely.from_wkb(arrow[name].to_pylist(), on_invalid="ignore")
        stated = geo["columns"][name].get("crs", "OGC:CRS84")
        crs = json.dumps(stated) if isinstance(stated, dict) else stated
        arrow = arrow.drop_columns(name)
    table = from_arrow(arrow, "GeoParquet" if geo else "Parquet", facts.num_rows)
    table.shapes, table.crs = shapes, crs
    return table


def from_arrow(arrow: pa.Table, form: str, rows: int) -> InputTable:
    arrow.validate(full=True)  # text that is not UTF-8 would crash the process
    columns = [pl.Series(column) for column in arrow.columns]
    return InputTable(
        form, [name.strip() for name in arrow.column_names], columns, row_numbers(rows)
    )


def _decoded_size(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_decoded_size, array.flatten()))
    return _decoded_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
