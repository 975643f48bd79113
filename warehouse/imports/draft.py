"""A file on its way into a market: its rows, what is wrong with them, and what was decided."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from candy_engine.model.trade import Trade
from warehouse.market.inputs import Inputs
from warehouse.readers.layout import Layout
from warehouse.readers.sheet import Choices, Problem, Remark, Sheet, Unsettled
from warehouse.readers.typist import Reading

Row = dict[str, Any]


@dataclass
class Draft:
    kind: str
    file: str
    inputs: Inputs
    """The market's files, before the import."""
    choices: Choices
    layout: Layout
    sheet: Sheet
    source: dict[str, int]
    """Which of the sheet's columns gives each of ours."""
    rows: pl.DataFrame
    """`line` and the kind's columns, for every row of the sheet in its order, bad ones included."""
    geocoded: tuple[Row, ...] = ()
    readings: dict[str, Reading] = field(default_factory=dict)
    asked: set[int] = field(default_factory=set)
    """The sheet's columns whose values the user asked for by name."""
    settled: set[str] = field(default_factory=set)
    """The figures whose period a step has worked out."""

    @cached_property
    def trade(self) -> Trade:
        return self.inputs.settings.to_trade()

    @property
    def sound(self) -> pl.Series:
        """Whether each row is free of problems so far."""
        return ~self.rows["line"].is_in([problem.line for problem in self.sheet.problems])

    @property
    def good(self) -> pl.DataFrame:
        return self.rows.filter(self.sound)

    def header(self, name: str) -> str:
        return self.sheet.headers[self.source[name]]

    def update(self, **columns: pl.Expr | pl.Series) -> None:
        self.rows = self.rows.with_columns(**columns)

    def keep(self, rows: pl.Series) -> None:
        """Forget the other rows. They are no data, and so not bad either."""
        self.rows = self.rows.filter(rows)
        self.sheet.keep(rows)

    def chosen_units(self, name: str) -> str | None:
        chosen = self.choices.units.items()
        return next((words for to, words in chosen if self.layout.column(to).name == name), None)

    def ask_units(self, name: str, doubt: str, *answers: str) -> Unsettled:
        # A column may raise two questions, of its scale and its period, and takes one answer.
        earlier = f"{words} " if (words := self.chosen_units(name)) else ""
        options = [f"{name}={earlier}{answer}" for answer in answers]
        flags = " or ".join(f'--units "{option}"' for option in options)
        cause = f"{self.header(name)!r} {doubt}."
        return Unsettled(cause, f"Say what it is: {flags}.", "units", options)

    def reject(self, where: pl.Expr | pl.Series, cause: Callable[[Row], str]) -> None:
        """Mark rows as bad. One that is bad already is spared what only follows from that."""
        for row in self.rows.filter(self.sound, where).iter_rows(named=True):
            self.sheet.problems.append(Problem(row["line"], cause(row)))

    def remark(self, code: str, message: str) -> None:
        self.sheet.remarks.append(Remark(code, message))

    def warn(self, code: str, message: str) -> None:
        self.sheet.remarks.append(Remark(code, message, warning=True))

    def lines(self, rows: pl.DataFrame) -> str:
        return self.sheet.name_lines(rows["line"])
