"""From the parts of a file to compact rows: figures, and a code for each distinct label."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, named
from warehouse.imports.history.batch import MOST_LISTED, FileRows, HistoryBatch
from warehouse.imports.history.codes import Codes
from warehouse.imports.history.columns import FIGURES, STORE, WHEN
from warehouse.imports.history.figures import FigureReader
from warehouse.imports.history.pivots import fill_down_stores
from warehouse.imports.history.wide import PeriodColumns, lengthened, period_headers, with_years
from warehouse.imports.table_checks import resolve_hidden_rows
from warehouse.readers.columns import header_key
from warehouse.readers.filters import rows_meeting
from warehouse.readers.input_table import SECTION, InputTable, NeedsChoice, counted, quoted_list
from warehouse.tables.history.rows import MOST_ROWS, Array

_GROUPS = {"who": STORE, "when": (*WHEN, "year"), "what": ("category",)}
_TOTALS = [
    form(word) for word in ("total", "subtotal", "grand total") for form in (str.title, str.upper)
]
_RETURNS = ("return", "returns", "refund", "refunds")
_VOIDS, _YES = (
    [form(word) for word in words.split() for form in (str.lower, str.title, str.upper)]
    for words in ("void voided cancel cancelled canceled declined deleted", "y yes true 1 x")
)
_ACTUAL = {"actual", "actuals", "sales", "net sales", "revenue"}
_NOT_ACTUAL = {
    *("budget", "plan", "forecast", "target", "last year", "prior year", "ly", "py", "units"),
    *("quantity", "transactions", "customers", "margin", "cost", "cogs", "gross sales"),
}


def gather(batch: HistoryBatch, later: Iterator[InputTable]) -> FileRows:
    """`batch.table` is the first part. It is left with no rows, and with all the parts' remarks."""
    first = batch.table
    periods = _match_columns(batch)
    figures, mapping = FigureReader(batch), batch.mapping
    labels = {
        group: Codes({name: mapping[name] for name in names if name in mapping})
        for group, names in _GROUPS.items()
    }
    found: dict[str, list[Array]] = defaultdict(list)
    words: dict[int, set[str]] = defaultdict(set)
    read = kept = 0
    for whole in chain([first], later):
        resolve_hidden_rows(whole, batch.choices.read_hidden)
        batch.table.remarks += whole.remarks
        if (read := read + len(whole.lines) * len(periods.labels if periods else "1")) > MOST_ROWS:
            raise InputError(f"It has more figures of sales than the limit of {MOST_ROWS:,}.")
        fill_down_stores(batch, whole)
        part = lengthened(whole, periods) if periods else whole
        if batch.choices.where and len(part.lines):
            part.keep(rows_meeting(part, batch.choices.where, batch.schema))
        kept += len(part.lines)
        if len(part.lines):
            _check_one_measure(batch, part, words)
            for name, values in _rows(batch, part, figures, labels).items():
                found[name].append(values)
    asked = " and ".join(map(repr, batch.choices.where))
    if not kept:
        raise InputError(f"No row meets {asked}." if read else "It has no rows.")
    if asked:
        batch.remark("where", f"Kept {kept:,} of {counted(read, 'row')}, by {asked}.")
    batch.labels = {group: one.labels() for group, one in labels.items()}
    return FileRows(**{name: np.concatenate(found.pop(name)) for name in list(found)})


def _rows(
    batch: HistoryBatch, part: InputTable, figures: FigureReader, labels: dict[str, Codes]
) -> dict[str, Array]:
    values, bad, problems = figures.read(part)
    sales, units = values["sales"], values.get("units")
    if "refunds" in values:
        refunds = values["refunds"].abs()
        sales = (sales - refunds.fill_null(0)).fill_null(-refunds)
    _check_no_voids(batch, part, sales)
    total = bad & False
    for at, cells in _other_texts(batch, part):
        total |= cells.is_in(_TOTALS).fill_null(False)
        if header_key(part.headers[at]).endswith(("type", "kind")):
            is_return = cells.str.to_lowercase().is_in(_RETURNS).fill_null(False)
            if is_return.any():
                batch.table.consulted.add(at)
                sales = (-sales.abs()).zip_with(is_return, sales)
                units = units if units is None else (-units.abs()).zip_with(is_return, units)
    batch.table.note_skipped(part.lines.filter(total).unique().sort().to_list(), "a total")
    bad |= part.lines.is_in([problem.line for problem in part.problems])
    batch.refused += int(bad.sum())
    room = max(MOST_LISTED - len(batch.table.problems), 0)
    batch.table.problems += [*part.problems, *problems][:room]
    used = (
        cells for cells, name in zip(part.columns, part.headers, strict=True) if name != SECTION
    )
    frame = pl.DataFrame({str(at): one for at, one in enumerate(used) if one.dtype != pl.Null})
    keep = (~bad & ~total & sales.is_not_null()).to_numpy()
    rows = {
        "line": part.lines.cast(pl.Int32).to_numpy(),
        **{group: one.of(part) for group, one in labels.items()},
        "sales": sales.to_numpy(),
        "digest": frame.hash_rows().to_numpy(),
    }
    kept = {name: values[keep] for name, values in rows.items()}
    return kept | {"units": np.zeros(0) if units is None else units.to_numpy()[keep]}


def _match_columns(batch: HistoryBatch) -> PeriodColumns | None:
    table, schema = batch.table, batch.schema
    top = replace(table, columns=[cells.head(5000) for cells in table.columns], _texts={})
    is_dated = any(schema.candidates(schema.column(name), table.headers) for name in WHEN)
    periods = None if schema.is_chosen("sales") else period_headers(table)
    if periods and is_dated and len(periods.labels) == 1:
        periods = None
    if periods:
        chosen = {**(schema.chosen or {}), **dict.fromkeys((*WHEN, *FIGURES), "")}
        mapping = replace(schema, chosen=chosen).match(top)
        periods = with_years(periods, table, has_year="year" in mapping)
        first, *_, last = [table.headers[at] for at in periods.labels] * 2
        batch.shown_headers = {periods.name: "(the headers)", "sales": f"{first} to {last}"}
        table = lengthened(replace(top, lines=table.lines.head(5000)), periods)
        mapping |= {periods.name: len(table.headers) - 2, "sales": len(table.headers) - 1}
        table.consulted = set(mapping.values())
    else:
        mapping = schema.match(top)
        if any(schema.is_chosen(name) and name in mapping for name in WHEN[:3]):
            mapping = {n: at for n, at in mapping.items() if n not in WHEN or schema.is_chosen(n)}
    batch.mapping = mapping
    batch.table = InputTable(table.form, table.headers, [], table.lines.clear(), table.unit)
    batch.table.titles = table.titles
    for name, names in (("store_id", STORE), ("date", WHEN), ("sales", ("sales",))):
        if not set(names) & set(mapping):
            yearly = " A history is by day, week or month." * (name == "date")
            raise batch.ask_column(
                f"No column is named for {named(name)}, among"
                f" {quoted_list(filter(None, table.headers), 20)}.{yearly}",
                by_reader(f"Name it with --column {name}=HEADER.", "Choose its column."),
                name,
            )
    _settle_refunds(batch)
    return periods


def _settle_refunds(batch: HistoryBatch) -> None:
    if "refunds" not in batch.mapping:
        return
    sales, refunds = batch.header("sales"), batch.header("refunds")
    if batch.schema.is_chosen("refunds") or re.search("(?i)gross", sales):
        batch.remark("refunds_column", f"{refunds!r} was taken off {sales!r}.")
    elif re.search("(?i)net", sales):
        del batch.mapping["refunds"]
    else:
        raise batch.ask_column(
            f"{sales!r} may be before or after {refunds!r}.",
            by_reader(
                f'To take them off, pass --column "refunds={refunds}"; if they are off already,'
                " --column refunds=.",
                "To take them off, choose their column as the refunds. If they are off already,"
                " choose none.",
            ),
            f"refunds={refunds}",
            "refunds=",
        )


def _check_one_measure(batch: HistoryBatch, part: InputTable, words: dict[int, set[str]]) -> None:
    """Rows of budgets or of units, among those of sales, must not be added to them."""
    for at, cells in _other_texts(batch, part):
        some = pl.concat([cells.head(500), cells.gather_every(997)]).drop_nulls().unique()
        words[at] |= {cell for cell in some if cell.lower() in _ACTUAL | _NOT_ACTUAL}
        actual = sorted(cell for cell in words[at] if cell.lower() in _ACTUAL)
        if actual and len(words[at]) > 1 and not batch.choices.where:
            condition = f"{part.headers[at]}={actual[0]}"
            raise NeedsChoice(
                f"{part.headers[at]!r} holds {quoted_list(sorted(words[at]))}, which cannot"
                " be added up.",
                by_reader(
                    f'Choose the sales with --where "{condition}".',
                    "Choose the rows that are the sales.",
                ),
                "where",
                [condition],
            )


def _check_no_voids(batch: HistoryBatch, part: InputTable, sales: pl.Series) -> None:
    """A void with a plus sign may be the cancelled sale, or may reverse one that is listed too."""
    for at, (header, cells) in enumerate(zip(part.headers, part.columns, strict=True)):
        is_flag = re.search("(?i)void|cancel", header)
        if at in batch.mapping.values() or not (is_flag or cells.dtype == pl.String):
            continue
        text = part.text(at) if is_flag else cells
        void = text.is_in(_YES if is_flag else _VOIDS).fill_null(False) & (sales > 0).fill_null(
            False
        )
        if void.any():
            condition = f"{header}!={(word := text.filter(void)[0])}"
            raise NeedsChoice(
                f"{header!r} marks rows as {word!r}, although they have sales, as on"
                f" {part.unit} {part.lines.filter(void)[0]}.",
                "If those sales never happened, leave them out"
                + by_reader(f' with --where "{condition}". If each', ". If each")
                + " reverses a sale in another row, give it a minus sign.",
                "where",
                [condition],
            )


def _other_texts(batch: HistoryBatch, part: InputTable) -> Iterator[tuple[int, pl.Series]]:
    for at, cells in enumerate(part.columns):
        if cells.dtype == pl.String and at not in batch.mapping.values():
            yield at, cells
