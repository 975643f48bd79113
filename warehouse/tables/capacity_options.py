"""A market's capacity_options.csv: the expansions of its centers that a plan may buy."""

from collections.abc import Mapping

import polars as pl

from candy_engine import limits
from candy_engine.errors import InputError
from candy_engine.model.trade import SPECIALTY
from candy_engine.wording import by_reader, for_both, named
from warehouse.market.examples import has_example_options, is_real_chain
from warehouse.market.inputs import CAPACITY_OPTIONS, Inputs
from warehouse.readers.column_parser import conform
from warehouse.readers.columns import Column
from warehouse.readers.input_table import BadRow, short_list
from warehouse.readers.market_csv import first_line, read_market_csv
from warehouse.tables.extracts import Caveat
from warehouse.tables.raw import read_raw

COLUMNS = (
    Column("dc", "text", ("center",)),
    Column("category", "text"),
    Column("weekly", "dollars"),
    Column("cost", "dollars"),
    Column("name", "text"),
)


def read_options(inputs: Inputs) -> tuple[pl.DataFrame, list[Caveat]]:
    """The options that fit the market. One that does not, as after new centers, stops no build."""
    none = conform(pl.DataFrame(), COLUMNS)
    if CAPACITY_OPTIONS not in inputs.files or leaves_out_options(inputs):
        return none, []
    try:
        content = inputs.files[CAPACITY_OPTIONS]
        rows = read_market_csv(content, CAPACITY_OPTIONS, COLUMNS, [("weekly", "cost")]).rows
    except InputError as error:
        return none, _left_out("No capacity option is used. " + first_line(error))
    rows, bad = matched(rows, inputs)
    if not bad or has_example_options(inputs):
        return rows.filter(~pl.col("line").is_in([one.line for one in bad])), []
    lines = [one.line for one in bad]
    return rows.filter(~pl.col("line").is_in(lines)), _left_out(
        for_both(
            lambda: (
                f"Lines of {named(CAPACITY_OPTIONS)} that are not used:"
                f" {short_list(list(map(str, lines)))}. On {bad[0].worded()}"
            )
        )
    )


def leaves_out_options(inputs: Inputs) -> bool:
    """Whether the file is an example's, and the example's chain is gone."""
    return has_example_options(inputs) and is_real_chain(inputs, read_raw(inputs, "stores").rows)


def matched(rows: pl.DataFrame, inputs: Inputs) -> tuple[pl.DataFrame, list[BadRow]]:
    """The rows with centers and categories as the market spells them, and what is wrong."""
    spellings = {"dc": _center_names(inputs), "category": _category_names(inputs)}
    problems: dict[int, str] = {}
    fixed = {}
    for name, known in spellings.items():
        what, ids = "center" if name == "dc" else name, sorted(set(filter(None, known.values())))
        listed = short_list(ids, 12) or (
            "none. "
            + by_reader("Load them with `candy import centers FILE`", "Load your centers first")
        )
        fixed[name] = [known.get((cell or "").casefold()) for cell in rows[name]]
        for line, cell, id_ in zip(rows["line"], rows[name], fixed[name], strict=True):
            if id_ is None:
                cause = f"unknown {what} {cell[:40]!r}" if cell else f"it names no {what}"
                if cell and cell.casefold() in known:
                    cause = f"more than one {what} is called {cell[:40]!r}"
                problems.setdefault(line, f"{cause}. Known: " + listed + ".")
    for line, weekly, cost in rows.select("line", "weekly", "cost").rows():
        if weekly is None or not 0 < weekly <= limits.DOLLARS:
            cause = f"the capacity that it adds must be above 0, and at most {limits.DOLLARS:,.0f}."
            problems.setdefault(line, cause)
        if cost is None or not 0 <= cost <= limits.DOLLARS:
            problems.setdefault(line, f"it needs a cost, from 0 to {limits.DOLLARS:,.0f}.")
    rows = rows.with_columns(pl.Series(name, ids, pl.String) for name, ids in fixed.items())
    return rows, [BadRow(*problem) for problem in sorted(problems.items())]


def _center_names(inputs: Inputs) -> dict[str, str | None]:
    centers = read_raw(inputs, "centers").rows.drop_nulls("id")
    return _spellings({id_: (name, id_.lstrip("0")) for id_, name in centers["id", "name"].rows()})


def _category_names(inputs: Inputs) -> dict[str, str | None]:
    labels = inputs.settings.trade.segments
    short = {name: name.removeprefix(SPECIALTY) for name in inputs.settings.to_trade().categories}
    return _spellings({name: (bare, labels.get(bare)) for name, bare in short.items()})


def _spellings(others: Mapping[str, tuple[str | None, ...]]) -> dict[str, str | None]:
    """The id for each name, or None for a name that two share. A blank is the only id there is."""
    known: dict[str, str | None] = {"": next(iter(others))} if len(others) == 1 else {}
    for id_, names in others.items():
        for name in {name.casefold() for name in names if name}:
            known[name] = None if name in known else id_
    return known | {id_.casefold(): id_ for id_ in others}


def _left_out(message: str) -> list[Caveat]:
    return [{"code": "capacity_options_left_out", "message": message}]
