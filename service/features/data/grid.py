"""A CSV file of a market as rows that can be changed and written back, with the user's columns."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import message_of, named
from warehouse.imports.storing import as_text
from warehouse.readers.column_parser import ColumnParser, conform
from warehouse.readers.columns import Column, header_key
from warehouse.readers.delimited import read_delimited
from warehouse.readers.input_table import BadRow, Choices
from warehouse.readers.target_schema import TargetSchema

LINE = "line"
_WITH_DECIMAL_COMMA = r"^(-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?|-)$"


@dataclass(frozen=True)
class Grid:
    """`rows` has `line`, our columns in our units, and the others as the text that they hold."""

    schema: TargetSchema
    rows: pl.DataFrame
    others: dict[str, str] = field(default_factory=dict)
    """By its name in `rows`, the header of each column that is kept as text."""
    present: Sequence[str] = ()
    """Those of our columns that the file has."""
    problems: Sequence[BadRow] = ()
    with_commas: Sequence[str] = ()
    """The headers of the user's own columns that would read otherwise beside decimal points."""

    @property
    def parsed(self) -> list[Column]:
        return [column for column in self.schema.columns if not column.apart]

    def to_csv(self) -> bytes:
        if self.with_commas:
            raise InputError(
                f"This table was written with decimal commas, and saving it would alter its column"
                f" {self.with_commas[0]!r}. Load it again as a file first, and then correct it."
            )
        ours = [c.name for c in self.parsed if c.name in self.present or self.rows[c.name].count()]
        # The columns that are offered in every table are written only once they hold something.
        others = [key for key in self.others if key in self.present or self.rows[key].count()]
        headers = [name.removeprefix("capacity:") for name in ours]
        csv.writer(top := io.StringIO(), lineterminator="\n").writerow(
            headers + [self.others[key] for key in others]
        )
        cells = as_text(self.rows.select(ours)).hstack(self.rows.select(others))
        return (top.getvalue() + cells.write_csv(include_header=False)).encode()


def read_grid(content: bytes | None, name: str, schema: TargetSchema) -> Grid:
    """With no content, a table that has no rows yet."""
    parsed = [column for column in schema.columns if not column.apart]
    rows, present = conform(pl.DataFrame(), parsed), list(schema.needs[0])
    others: dict[str, str] = {}
    problems: list[BadRow] = []
    with_commas: list[str] = []
    if content is not None:
        try:
            table = read_delimited(content, schema, Choices())
            mapping = schema.match(table)
            rows = conform(ColumnParser(table, schema, mapping, Choices()).rows(), parsed)
        except InputError as error:
            raise InputError(named(name, first=True) + ": " + message_of(error)) from None
        present, problems = list(mapping), table.problems
        has_commas = any(remark.code == "decimal_commas" for remark in table.remarks)
        for at, header in enumerate(table.headers):
            cells = table.text(at).replace("", None)
            if at not in mapping.values() and (header or cells.count()):
                key = _key(header, at, schema, rows.columns)
                # Once our own columns have decimal points, 1.200 in another would be read as 1.2.
                if has_commas and cells.str.contains(_WITH_DECIMAL_COMMA).all():
                    if key in {column.name for column in schema.columns}:
                        cells = cells.str.replace_many({".": "", ",": "."})
                    elif cells.str.contains("[.,]").any():
                        with_commas.append(header)
                others[key], rows = header, rows.with_columns(cells.alias(key))
                present.append(key)
    for column in schema.columns:
        if column.apart and column.name not in others:
            others[column.name] = column.name
            rows = rows.with_columns(pl.Series(column.name, [None] * len(rows), pl.String))
    return Grid(schema, rows, others, present, problems, with_commas)


def _key(header: str, at: int, schema: TargetSchema, taken: Sequence[str]) -> str:
    for column in schema.columns:
        spellings = {*column.spellings(), *map(header_key, column.guesses)}
        if column.apart and header_key(header) in spellings and column.name not in taken:
            return column.name
    # Polars takes a name between ^ and $ for a pattern, and * for every column.
    is_plain = header[:1].isalnum() and not header.startswith("column ")
    ours = {column.name for column in schema.columns}
    return header if is_plain and header not in {*taken, *ours} else f"column {at + 1}"
