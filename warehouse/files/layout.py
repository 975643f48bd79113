"""Finding a table's header row, and which header gives each column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from candy_engine.errors import InputError, unknown
from warehouse.files.columns import Column, plain
from warehouse.files.sheet import Sheet, Unsettled, some
from warehouse.files.units import without_units


@dataclass(frozen=True)
class Layout:
    """The columns that are sought in a file."""

    columns: Sequence[Column]
    needs: Sequence[Sequence[str]] = (("lon", "lat"),)
    """A header row names every column of at least one of these."""
    chosen: Mapping[str, str] | None = None
    """The user's header for a column. None where there is nobody to ask, as in a build."""
    title: str = ""
    """What the table is, which picks it out from a file's other sheets."""

    def header_among(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Which row is the header: the first of those that name the most columns."""
        scores = [self._score(row) for row in rows]
        return scores.index(max(scores)) if max(scores, default=0) > 0 else None

    def not_found(self, rows: Sequence[Sequence[str]]) -> InputError:
        """The error for a file in which none of these rows is the header."""
        best = max(rows, key=lambda row: (self._score(row), sum(map(bool, row))), default=[])
        shown = some([repr(header[:40]) for header in best if header], 20) or "nothing"
        wanted = ", or ".join(" and ".join(names) for names in self.needs[:2])
        advice = "Name them with --column NAME=HEADER." * (self.chosen is not None)
        cause = f"No header row names the columns {wanted}. The likeliest has {shown}."
        return Unsettled(cause, advice, "columns", best)

    def match(self, sheet: Sheet) -> dict[str, int]:
        """Which of the sheet's columns gives each of ours."""
        headers, source = sheet.headers, {}
        claimed = set(map(plain, headers)) & self._claimed
        for column in self.columns:
            found = self._candidates(column, headers, claimed)
            if not found and (header := self._picks.get(column.name)):
                listed = some([repr(one) for one in headers if one], 30)
                raise Unsettled(
                    f"It has no column {header!r}, only {listed}.", "", "columns", headers
                )
            filled = [at for at in found if found[1:] and (sheet.text(at) != "").any()] or found[:1]
            if any(not sheet.text(at).equals(sheet.text(filled[0])) for at in filled[1:]):
                raise self._ambiguous(column, [headers[at] for at in filled], headers)
            if filled and not self._is_bad_guess(column, sheet, filled[0]):
                source[column.name] = filled[0]
        return source

    def names_a_need(self, header: str) -> bool:
        needed = {name for names in self.needs for name in names}
        return any(self._candidates(c, [header], set()) for c in self.columns if c.name in needed)

    def is_chosen(self, name: str) -> bool:
        return name in self._picks

    @cached_property
    def _picks(self) -> dict[str, str]:
        picks = {}
        for name, header in (self.chosen or {}).items():
            meant = [column for column in self.columns if plain(name) == plain(column.name)]
            meant = meant or [c for c in self.columns if plain(name) in c.spellings()]
            if not meant:
                raise unknown("column name", name, [column.name for column in self.columns])
            picks[meant[0].name] = header.strip()
        return picks

    @cached_property
    def _claimed(self) -> set[str]:
        """Headers that plainly mean some column, and so are no guess at another."""
        return {key for column in self.columns for key in column.spellings()}

    def _score(self, headers: Sequence[str]) -> int:
        """How much a row looks like the header: above 0 only if it names what is needed."""
        headers = [cell for cell in headers if len(cell) < 200 and any(map(str.isalpha, cell))]
        keys = set(map(plain, headers))
        found = {c.name for c in self.columns if self._candidates(c, headers, keys & self._claimed)}
        enough = any(found.issuperset(names) for names in self.needs)
        return len(found) if enough else len(found) - len(self.columns)

    def _candidates(self, column: Column, headers: Sequence[str], claimed: set[str]) -> list[int]:
        keys = {at: plain(header) for at, header in enumerate(headers) if header}
        if (pick := self._picks.get(column.name)) is not None:
            exact = [at for at in keys if headers[at] == pick]
            return exact or [at for at, key in keys.items() if pick and key == plain(pick)]
        if column.kind != "text":  # an address may serve as a name too, but no figure serves twice
            taken = set(map(plain, self._picks.values()))
            keys = {at: key for at, key in keys.items() if key not in taken}
        spellings, guesses = column.spellings(), [plain(guess) for guess in column.guesses]
        own = [at for at, key in keys.items() if key == spellings[0]]
        # Two columns of figures that disagree are worth a question, if it can be asked.
        if own and (self.chosen is None or column.kind == "text"):
            return own
        if known := [at for at, key in keys.items() if key in spellings]:
            return known
        free = [at for at, key in keys.items() if key not in claimed]
        bare = {at: without_units(headers[at], column.kind) for at in free}
        if loose := [at for at in free if bare[at] in spellings]:
            return loose
        guessed = ([at for at in free if guess in (keys[at], bare[at])] for guess in guesses)
        return next(filter(None, guessed), [])

    def _is_bad_guess(self, column: Column, sheet: Sheet, at: int) -> bool:
        """As when `Area` holds North and South, or many zones share a `ZIP`."""
        guessed = plain(sheet.headers[at]) in map(plain, column.guesses)
        if not guessed or self.is_chosen(column.name):
            return False
        if column.name == "geoid":
            return sheet.text(at).is_duplicated().any()
        return column.kind == "area" and not sheet.text(at).str.contains(r"^\d").any()

    def _ambiguous(self, column: Column, rivals: list[str], headers: list[str]) -> Unsettled:
        advice = "Rename one."
        if self.chosen is not None and len(set(rivals)) > 1:
            advice = f'Choose with --column "{column.name}={rivals[-1]}".'
        both = " and ".join(map(repr, rivals[:6]))
        return Unsettled(
            f"The columns {both} could each be {column.name}.", advice, "columns", headers
        )
