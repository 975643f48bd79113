"""One file being imported: its rows, their errors, and the notes and warnings for its report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from candy_engine.model.trade import Trade
from candy_engine.wording import by_reader
from warehouse.market.inputs import Inputs
from warehouse.readers.column_parser import ParsedColumn
from warehouse.readers.input_table import BadRow, Choices, InputTable, NeedsChoice, Remark
from warehouse.readers.target_schema import TargetSchema

Row = dict[str, Any]


@dataclass
class ImportBatch:
    kind: str
    file: str
    inputs: Inputs
    """The market's files, before the import."""
    choices: Choices
    schema: TargetSchema
    table: InputTable
    mapping: dict[str, int]
    """For each of our column names, the index of the input table's column that gives it."""
    rows: pl.DataFrame
    """`line` and the kind's columns, for every input row in order, bad ones included."""
    geocoded: tuple[Row, ...] = ()
    parsed: dict[str, ParsedColumn] = field(default_factory=dict)
    asked: set[int] = field(default_factory=set)
    """The input columns that `--where` filters by naming the values to keep."""
    settled: set[str] = field(default_factory=set)
    """The figures whose period (a year, a month) an earlier step has already resolved."""
    attributes: dict[str, int] = field(default_factory=dict)
    """For each attribute's key, the index of the input table's column that gives it."""
    apart: dict[str, int] = field(default_factory=dict)
    """Like `mapping`, for the columns that are read apart from the others."""
    consulted_apart: set[int] = field(default_factory=set)

    @cached_property
    def trade(self) -> Trade:
        return self.inputs.settings.to_trade()

    @property
    def valid(self) -> pl.Series:
        """Whether each row is free of problems so far."""
        return ~self.rows["line"].is_in([problem.line for problem in self.table.problems])

    @property
    def good(self) -> pl.DataFrame:
        return self.rows.filter(self.valid)

    @property
    def counts(self) -> tuple[int, int]:
        """How many rows it has, and how many of those are good."""
        return len(self.rows), len(self.good)

    def median(self, figure: pl.Expr) -> float | None:
        """The figure's median among the good rows."""
        median: float | None = self.good.select(figure.median()).item()
        return median

    def header(self, name: str) -> str:
        return self.table.headers[self.mapping[name]]

    def update(self, **columns: pl.Expr | pl.Series) -> None:
        self.rows = self.rows.with_columns(**columns)

    def keep(self, rows: pl.Series) -> None:
        """Drop the other rows without counting them as bad, as for totals and closed stores."""
        self.rows = self.rows.filter(rows)
        self.table.keep(rows)

    def chosen_units(self, name: str) -> str | None:
        chosen = self.choices.units.items()
        return next((words for to, words in chosen if self.schema.column(to).name == name), None)

    def ask_column(self, cause: str, advice: str, *columns: str) -> NeedsChoice:
        """The question of which header gives a column."""
        return NeedsChoice(cause, advice, "columns", self.table.headers, columns)

    def ask_units(self, name: str, doubt: str, *answers: str) -> NeedsChoice:
        # A column may raise two questions, of its scale and its period, and takes one answer.
        earlier = f"{words} " if (words := self.chosen_units(name)) else ""
        options = [f"{name}={earlier}{answer}" for answer in answers]
        flags = " or ".join(by_reader(f'--units "{option}"') for option in options)
        cause = f"{self.header(name)!r} {doubt}."
        return NeedsChoice(
            cause, by_reader(f"Say what it is: {flags}.", "Choose its units."), "units", options
        )

    def reject(self, where: pl.Expr | pl.Series, cause: str | Callable[[Row], str]) -> None:
        """Mark rows as bad. A row that is bad already keeps only its first error."""
        for row in self.rows.filter(self.valid, where).iter_rows(named=True):
            why = cause if isinstance(cause, str) else cause(row)
            self.table.problems.append(BadRow(row["line"], why))

    def remark(self, code: str, message: str) -> None:
        self.table.remarks.append(Remark(code, message))

    def warn(self, code: str, message: str) -> None:
        self.table.remarks.append(Remark(code, message, warning=True))

    def lines(self, rows: pl.DataFrame) -> str:
        return self.table.name_lines(rows["line"])
