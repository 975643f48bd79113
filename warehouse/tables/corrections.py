"""`corrections.csv`: the user's changes to the competitors, applied at every build."""

import csv
import io
from dataclasses import dataclass, fields

from candy_engine.errors import InputError
from candy_engine.wording import by_reader, named
from warehouse.market.inputs import CORRECTIONS, Inputs
from warehouse.readers.columns import COMPETITORS, Column
from warehouse.readers.market_csv import read_market_csv
from warehouse.tables.cleaning import DUPLICATE_METRES
from warehouse.tables.extracts import read_extract
from warehouse.tables.shops import Shop, has_phrase

ACTIONS = ("add", "drop", "keep", "resize", "edit")
EDITED = ("name", "lon", "lat", "size", "carries")
"""What `edit` can change of the shop with that id."""
# Two sources, or two releases of one, may put a shop at either end of its building.
_SAME_SHOP_METRES = 150


@dataclass(frozen=True)
class Correction:
    line: int = 0
    action: str | None = None
    id: str | None = None
    name: str | None = None
    lon: float | None = None
    lat: float | None = None
    size: float | None = None
    carries: str | None = None
    note: str | None = None

    def __str__(self) -> str:
        return f"line {self.line} ({self.action} {self.name or self.id})"

    @property
    def problem(self) -> str | None:
        if self.action not in ACTIONS:
            return f"action is {self.action or ''!r}; it must be one of {', '.join(ACTIONS)}."
        if (self.lon is None) != (self.lat is None) or (self.action == "add" and self.lon is None):
            return by_reader("lon and lat are", "longitude and latitude are") + " both needed."
        if self.action != "add" and not (self.id or self.name):
            return f"{self.action} needs the shop's id or name."
        if self.action == "edit" and not self.id:
            return "edit needs the shop's id."
        if self.action == "resize" and self.size is None and not self.carries:
            return "resize needs a size."
        if self.size is not None and not 0 < self.size < float("inf"):
            return f"size is {self.size:g}; it must be above 0. To remove a shop, drop it."
        return None


_HEADERS = [field.name for field in fields(Correction)][1:]
_COLUMNS = (
    Column("action", "text"),
    *(column for column in COMPETITORS if column.name in _HEADERS),
    Column("note", "text", ("notes", "reason", "comment")),
)


def read_corrections(inputs: Inputs) -> tuple[list[Correction], list[str]]:
    """The file's rows, and the headers that were not used."""
    if CORRECTIONS not in inputs.files:
        return [], []
    table = read_market_csv(inputs.files[CORRECTIONS], CORRECTIONS, _COLUMNS, [["action"]])
    rows = table.rows.with_columns(table.rows["action"].str.to_lowercase())
    corrections = [Correction(**row) for row in rows.iter_rows(named=True)]
    if wrong := [one for one in corrections if one.problem]:
        lines = (
            named(CORRECTIONS, first=True) + f": line {one.line}: {one.problem}"
            for one in wrong[:10]
        )
        raise InputError("\n".join(lines))
    return corrections, table.ignored


def corrections_file(corrections: list[Correction]) -> bytes:
    text = io.StringIO()
    rows = ([_as_text(getattr(one, header)) for header in _HEADERS] for one in corrections)
    csv.writer(text, lineterminator="\n").writerows([_HEADERS, *rows])
    return text.getvalue().encode()


def _as_text(cell: object) -> object:
    """Text that a spreadsheet would run is marked as text."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "@", "-")) else cell


def former_shops(inputs: Inputs) -> dict[str, Shop]:
    """By id, the shops of earlier snapshots that a correction names."""
    rows = read_extract(inputs, "corrected").iter_rows(named=True)
    return {row["id"]: Shop("", 0, **row) for row in rows}


def correct(
    shops: list[Shop], corrections: list[Correction], former: dict[str, Shop]
) -> list[Correction]:
    """Apply the corrections in order, and return those that found no shop."""
    unmatched = []
    for one in corrections:
        if one.action == "add":
            _add(shops, one)
            continue
        found = meant_by(one, shops, former)
        if not found:
            unmatched.append(one)
        for shop in found:
            if one.action == "drop":
                shop.dropped, shop.detail = "correction", f"line {one.line}"
                continue
            if one.action == "keep":
                shop.dropped = shop.detail = None
            if one.action == "edit":
                shop.name = one.name or shop.name
                vars(shop).pop("words", None)
                if one.lon is not None:
                    shop.lon, shop.lat, shop.rough_location = one.lon, one.lat, None
            shop.size, shop.carries = one.size or shop.size, one.carries or shop.carries
    return unmatched


def meant_by(one: Correction, shops: list[Shop], former: dict[str, Shop]) -> list[Shop]:
    """The shop with that id; else the one of that name at that point; else all of that name."""
    by_id = [shop for shop in shops if one.id and shop.id == one.id]
    if by_id and one.action in ("keep", "edit"):
        return by_id
    wanted = Shop(CORRECTIONS, one.line, name=one.name, lon=one.lon, lat=one.lat)
    wanted = former.get(one.id or "", wanted)
    if by_id or wanted.lon is not None:
        # A duplicate stands for the shop that was kept in its place.
        return [_kept_for(shop, shops) for shop in by_id or _nearest(wanted, shops)]
    if one.id:
        return []  # it meant one shop, so not every shop of its name
    return [shop for shop in shops if shop.words == wanted.words and shop.dropped != "duplicate"]


def _nearest(wanted: Shop, shops: list[Shop]) -> list[Shop]:
    near = [
        shop
        for shop in shops
        if wanted.metres_to(shop) <= _SAME_SHOP_METRES
        and (has_phrase(shop.words, wanted.words) or has_phrase(wanted.words, shop.words))
    ]
    return sorted(near, key=lambda shop: (shop.words != wanted.words, wanted.metres_to(shop)))[:1]


def _kept_for(shop: Shop, shops: list[Shop]) -> Shop:
    twins = (one for one in shops if shop.dropped == "duplicate" and one.id == shop.detail)
    return next(twins, shop)


def _add(shops: list[Shop], one: Correction) -> None:
    """The user's row wins over the same shop, should a source come to list it."""
    added = Shop(
        CORRECTIONS, one.line, one.id, one.name, "added", one.lon, one.lat, one.size, one.carries
    )
    added.id = added.id or f"added-{1 + sum(shop.file == CORRECTIONS for shop in shops)}"
    for shop in shops:
        same = added.words and shop.words == added.words
        if same and not shop.dropped and added.metres_to(shop) <= DUPLICATE_METRES:
            shop.dropped, shop.detail = "duplicate", added.id
    shops.append(added)
