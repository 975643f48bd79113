"""The evidence for each kind of table: headers, cells, the market's own shops and the name.

A kind whose columns the table has gets points for each clue, and the reason is the best clue.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from candy_engine.errors import InputError
from warehouse.imports.customers.columns import PLACES
from warehouse.imports.history.columns import STORE, WHEN
from warehouse.imports.history.wide import period_headers
from warehouse.imports.identifying.chains import shared_name
from warehouse.imports.identifying.samples import samples
from warehouse.imports.kinds import KINDS
from warehouse.market.home import SETTINGS_FILE, MarketFolder
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.market.templates import settings_for
from warehouse.national.nearby import nearest
from warehouse.readers.formats import UserFile
from warehouse.readers.input_table import InputTable
from warehouse.readers.target_schema import TargetSchema
from warehouse.tables.raw import read_raw

_SHOPS = ("stores", "competitors", "candidates", "centers")
_NAME_POINTS, _LIKELY_POINTS = 4, 3
_SAME_SPOT_METRES = 60
_AMONG_METRES = 20_000
_LONGEST_SHORT_LIST = 300
_NAMED_FOR = {
    "stores": r"stores?|shops|branches|locations|our",
    "competitors": r"competit\w*|rivals?",
    "candidates": r"brokers?|sites|candidates?|listings?|availab\w+|prospects?|pipeline",
    "history": r"history|weekly|daily|monthly|transactions",
    "customers": r"customers?|loyalty|members?|shoppers",
    "centers": r"dcs?|distribution|warehouses?|depots?|cent(er|re)s",
    "suppliers": r"suppliers?|vendors?",
    "stock": r"stock|inventory",
    "capacity-options": r"capacity|expansions?",
    "territories": r"territor\w+|franchis\w+",
    "zones": r"zones?|tracts?|census|blocks?|demographics?",
    "travel": r"travel|matrix|trips",
    "embeddings": r"embeddings?|vectors?",
}


class Guess(NamedTuple):
    kind: str
    points: float
    reason: str
    known: bool
    """Whether most of its rows lie on the market's own stores."""

    @property
    def likely(self) -> bool:
        return self.points >= _LIKELY_POINTS


Clues = Iterator[tuple[float, str]]


@dataclass
class _Sample:
    table: InputTable
    schemas: dict[str, TargetSchema]
    inputs: Inputs

    def column(self, kind: str, *names: str) -> int | None:
        """The first of these columns that a header gives, and that is not empty."""
        schema = self.schemas[kind]
        wanted = (one for name in names for one in schema.columns if one.name == name)
        found = (at for one in wanted for at in schema.candidates(one, self.table.headers))
        return next((at for at in found if (self.table.text(at) != "").any()), None)

    def has(self, kind: str, *names: str) -> bool:
        return self.column(kind, *names) is not None

    def fits(self, kind: str) -> bool:
        """Whether it has the columns that a table of that kind needs."""
        drawn = ("lon", "lat") if self.table.shapes is not None else ()
        return any(
            all(name in drawn or self.has(kind, name) for name in names)
            for names in self.schemas[kind].needs
        )

    def header(self, pattern: str) -> str | None:
        whole_words = rf"(?i)(?<![a-z])({pattern})(?![a-z])"
        return next((one[:60] for one in self.table.headers if re.search(whole_words, one)), None)

    def share_on(self, kind: str, metres: float = _SAME_SPOT_METRES) -> float:
        """The share of its rows that lie on one of the market's stores or competitors."""
        if not (self._points and len(known := self._known(kind))):
            return 0
        on_one = list(nearest(self._points, known.select("lon", "lat").rows(), metres))
        return len(on_one) / len(self._points)

    def names_ours(self, cells: pl.Series) -> bool:
        ours = {one for row in self._known("stores").to_dicts() for one in (row["id"], row["name"])}
        return 2 * sum(cell in ours for cell in cells) > len(cells)

    def _known(self, kind: str) -> pl.DataFrame:
        with suppress(InputError):
            return read_raw(self.inputs, kind).rows
        return pl.DataFrame()

    @cached_property
    def names(self) -> list[str]:
        at = self.column("competitors", "name")
        return [] if at is None else [name for name in self.table.text(at) if name]

    @cached_property
    def periods(self) -> int:
        """How many columns are each for a day, a week or a month."""
        with suppress(InputError):
            return len(found.labels) if (found := period_headers(self.table)) else 0
        return 0

    @cached_property
    def _points(self) -> list[tuple[float, float]]:
        axes = [at for name in ("lon", "lat") if (at := self.column("stores", name)) is not None]
        degrees = {
            str(at): self.table.text(at).str.replace(",", ".").cast(pl.Float64, strict=False)
            for at in axes
        }
        return pl.DataFrame(degrees).drop_nulls().rows() if len(degrees) == 2 else []


def identify(file: UserFile, folder: MarketFolder | None) -> dict[str | None, list[Guess]]:
    """By sheet, the kinds that each table looks like, the likeliest first."""
    inputs = Inputs({SETTINGS_FILE: settings_for("blank", "")})
    with suppress(InputError):  # a broken market has nothing to say about the file
        if folder and (own := read_inputs(folder)).settings:
            inputs = own
    trade = inputs.settings.to_trade()
    rough = {kind: [("zip",), ("city",)] for kind in _SHOPS}
    schemas = {
        kind: TargetSchema(
            KINDS[kind].columns(trade), (*KINDS[kind].needs, *rough.get(kind, ())), {}
        )
        for kind in _CLUES
    }
    try:
        tables = samples(file, list(schemas.values()))
        if tables and all(table.lines.is_empty() for table in tables.values()):
            raise InputError("It has headers, but no rows.")
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    found = {}
    for sheet, table in tables.items():
        # A workbook's name says nothing of which of its sheets is which.
        names = {"sheet's name": sheet or "", "name": file.name * (len(tables) == 1)}
        if guesses := _guesses(_Sample(table, schemas, inputs), names):
            found[sheet] = guesses
    return found


def _guesses(sample: _Sample, names: dict[str, str]) -> list[Guess]:
    found = []
    for kind, clues_of in _CLUES.items():
        if not sample.fits(kind) or not (clues := list(clues_of(sample))):
            continue
        points, reason = sum(points for points, _ in clues), max(clues)[1]
        if whose := next((one for one, name in names.items() if kind in _named_for(name)), None):
            points, reason = points + _NAME_POINTS, f"{reason} Its {whose} says so too."
        known = kind == "stores" and sample.share_on(kind) >= 0.5
        found.append(Guess(kind, points, reason, known))
    return sorted(found, key=lambda guess: -guess.points)


def _named_for(name: str) -> set[str]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower()
    kinds = {kind for kind, own in _NAMED_FOR.items() if re.search(rf"\b({own})\b", words)}
    return kinds - {"stores"} or kinds  # as in "Competitor stores"


def _stores(sample: _Sample) -> Clues:
    yield 1.2, "Each row has a location."
    if (share := sample.share_on("stores")) >= 0.5:
        yield 7, f"{'Its' if share == 1 else 'Most of its'} rows lie on our own stores."
    if sample.has("stores", "sales") or sample.periods > 1:
        yield 3.5, "It has locations with their sales."
    if chain := shared_name(sample.names):
        yield 1.5, f"Most of its names begin with “{chain}”."
    if sample.has("stores", "opened", "exit_cost", "lease_end"):
        yield 2, "It has locations with their opening dates or leases."
    if sample.header(r"store\W?(#|no|num|number|id|name)?"):
        yield 0.5, "Its headers speak of stores."


def _competitors(sample: _Sample) -> Clues:
    yield 1, "Each row has a location."
    if header := sample.header("competitors?|rivals?"):
        yield 5, f"It has the column “{header}”."
    if sample.share_on("competitors") >= 0.5 > sample.share_on("stores"):
        yield 6, "Its rows lie on competitors that the market has."
    if sample.share_on("stores") < 0.2 < sample.share_on("stores", _AMONG_METRES):
        yield 1.8, "Its rows lie among our stores, and not on them."
    brand = sample.column("competitors", "brand")
    if brand is not None and sample.table.text(brand).n_unique() > 2:
        yield 3, "It lists shops of several brands."
    if sample.has("competitors", "chain", "carries"):
        yield 2, "It says which shops are chains, or what they carry."
    if len(sample.names) > _LONGEST_SHORT_LIST and not shared_name(sample.names):
        yield 2, "It lists many shops under many names."


def _candidates(sample: _Sample) -> Clues:
    yield 0.8, "Each row has a location."
    if sample.has("stores", "sales") or sample.periods > 1:
        return
    if sample.has("candidates", "rent", "rent_per_sqft", "cost"):
        yield 3, "It has locations with a rent or a cost, and no sales."
    if header := sample.header("asking|available|listing|broker|landlord|property|site|suite"):
        yield 2, f"It has the column “{header}”."


def _centers(sample: _Sample) -> Clues:
    if header := sample.header("capacity|throughput"):
        yield 4, f"It has locations with the column “{header}”."
    named = (one.name for one in sample.schemas["centers"].columns if ":" in one.name)
    if not sample.has("stores", "sales") and sample.has("centers", *named):
        yield 3, "It has locations with a capacity for our categories."
    if sample.has("centers", "id"):
        yield 0.5, "Each row has an id and a location."


def _zones(sample: _Sample) -> Clues:
    if sample.has("zones", "pop", "households", "demand"):
        is_of_shops = sample.has("stores", "sales", "rent", "floor_area")
        yield 1 if is_of_shops else 6, "It has places with their people, households or demand."


def _customers(sample: _Sample) -> Clues:
    header = sample.header("customer|member|shopper|visits|home")
    if header:
        yield 2, f"It has stores, places and the column “{header}”."
    at, home = sample.column("customers", *STORE), sample.column("customers", *PLACES, "lon")
    if at is None or home is None:
        return
    stores = sample.table.text(at)
    if (stores + "\n" + sample.table.text(home)).n_unique() >= 1.5 * stores.n_unique():
        # A list of competitors repeats its chains' names too, but no store's number.
        is_sure = header or stores.str.contains(r"^\D{0,3}\d+$").all() or sample.names_ours(stores)
        yield 8 if is_sure else 0.9, "Each store comes with many different homes."


def _territories(sample: _Sample) -> Clues:
    radii = (one.name for one in sample.schemas["territories"].columns if "radius" in one.name)
    if sample.has("territories", *radii, "wkt") or sample.header("territory|zips|zip codes"):
        yield 7, "It has owners, each with a radius or an area."
    yield 0.9, "It has owners and places."


def _history(sample: _Sample) -> Clues:
    points = 4 if sample.fits("stores") else 8  # a list of stores may have sales by month too
    if sample.periods > 1:
        yield points + (sample.periods > 13), "It has stores, with a column for each period."
    elif sample.has("history", *WHEN) and sample.has("history", "sales"):
        yield points, "It has sales by store and date."


def _by_columns(reason: str, points: float = 8) -> Callable[[_Sample], Clues]:
    return lambda _: iter([(points, reason)])


def _capacity_options(sample: _Sample) -> Clues:
    yield 1 if sample.fits("stores") else 7, "It has amounts of capacity, each with its cost."


def _travel(sample: _Sample) -> Clues:
    if sample.has("travel", "to"):
        yield 8, "It has trips from one place to another."
    else:
        yield 0.1, "It may have a row for each zone, and a column for each end of a trip."


# A file's header is sought in this order, so the kinds that need the fewest columns come last.
_CLUES: dict[str, Callable[[_Sample], Clues]] = {
    "stores": _stores,
    "competitors": _competitors,
    "candidates": _candidates,
    "centers": _centers,
    "zones": _zones,
    "customers": _customers,
    "territories": _territories,
    "suppliers": _by_columns("It has suppliers, with lead times and cases.", 9),
    "stock": _by_columns("It has stock on hand by category."),
    "capacity-options": _capacity_options,
    "history": _history,
    "embeddings": _by_columns("It has a row for each hexagon.", 5),
    "travel": _travel,
}
