"""Finding a table's header row, and which header gives each column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from candy_engine.errors import InputError, unknown
from candy_engine.wording import by_reader, joined, labelled, named
from warehouse.readers.columns import Column, header_key
from warehouse.readers.input_table import InputTable, NeedsChoice, quoted_list
from warehouse.readers.timeline import period_columns
from warehouse.readers.units import units_in, without_units

NO_HEADER = "No header row names the columns"


@dataclass(frozen=True)
class TargetSchema:
    """The columns to look for in a file, and the matching of its headers to them."""

    columns: Sequence[Column]
    needs: Sequence[Sequence[str]] = (("lon", "lat"),)
    """A header row names every column of at least one of these."""
    chosen: Mapping[str, str] | None = None
    """The user's header for a column. None where there is nobody to ask, as in a build."""
    title: str = ""
    """What the table is, which picks it out from a file's other sheets."""
    private: bool = False
    """Whether the rows are about people, so that no message may quote one."""

    def header_among(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Which row is the header: the first of those that name the most columns."""
        scores = [self._score(row) for row in rows]
        return scores.index(max(scores)) if max(scores, default=0) > 0 else None

    def not_found(self, rows: Sequence[Sequence[str]]) -> InputError:
        """The error for a file in which none of these rows is the header."""
        best = max(rows, key=lambda row: (self._score(row), sum(map(bool, row))), default=[])
        if self.private and not self._is_surely_header(best):
            best = []
        shown = quoted_list((header[:40] for header in best if header), 20) or "nothing"
        wanted = joined(
            ", or ", (joined(" and ", map(labelled, names)) for names in self.needs[:2])
        )
        advice = by_reader("Name them with --column NAME=HEADER.", "Choose their columns.") * (
            self.chosen is not None
        )
        cause = f"{NO_HEADER} " + wanted + "."
        if best or not self.private:
            cause += f" The likeliest has {shown}."
        needed = dict.fromkeys(name for names in self.needs[:2] for name in names)
        return NeedsChoice(cause, advice, "columns", best, list(needed))

    def match(self, table: InputTable) -> dict[str, int]:
        """For each of our column names, the index of the input column that gives it."""
        headers, mapping = table.headers, {}
        for column in self._matched:
            found = self.candidates(column, headers)
            if column.name == "sales" and self.chosen is not None and not self.is_chosen("sales"):
                found = [at for at in found if at not in period_columns(table)]  # those are summed
            if not found and (header := self._picks.get(column.name)):
                listed = quoted_list(filter(None, headers), 30)
                raise NeedsChoice(
                    f"It has no column {header!r}, only {listed}.",
                    "",
                    "columns",
                    headers,
                    [column.name],
                )
            filled = [at for at in found if found[1:] and (table.text(at) != "").any()] or found[:1]
            filled = _by_the_year(filled, headers, column)
            if any(not table.text(at).equals(table.text(filled[0])) for at in filled[1:]):
                raise self._ambiguous(column, [headers[at] for at in filled], headers)
            if filled and not self._is_bad_guess(column, table, filled[0]):
                mapping[column.name] = filled[0]
        return mapping

    def candidates(self, column: Column, headers: Sequence[str]) -> list[int]:
        """The headers that could each give the column."""
        return self._candidates(column, headers, set(map(header_key, headers)) & self._claimed)

    def knows(self, header: str) -> bool:
        """Whether the header names one of the columns."""
        return any(self._candidates(column, [header], set()) for column in self._matched)

    def column(self, name: str) -> Column:
        """The column that a user means by that name."""
        meant = [column for column in self.columns if header_key(name) == header_key(column.name)]
        meant = meant or [c for c in self.columns if header_key(name) in c.spellings()]
        if not meant:
            raise unknown("column name", name, [column.name for column in self.columns], labelled)
        return meant[0]

    def names_a_need(self, header: str) -> bool:
        needed = {name for names in self.needs for name in names}
        return any(self._candidates(c, [header], set()) for c in self.columns if c.name in needed)

    def is_chosen(self, name: str) -> bool:
        return name in self._picks

    def pick(self, name: str) -> str:
        """The header that the user chose for a column."""
        return self._picks[name]

    @cached_property
    def _matched(self) -> list[Column]:
        return [column for column in self.columns if not column.apart]

    @cached_property
    def _picks(self) -> dict[str, str]:
        return {self.column(name).name: to.strip() for name, to in (self.chosen or {}).items()}

    @cached_property
    def _claimed(self) -> set[str]:
        """Headers that plainly mean some column, and so are no guess at another."""
        return {key for column in self.columns for key in column.spellings()}

    def _is_surely_header(self, cells: Sequence[str]) -> bool:
        """A row of data may hold a word such as `Store` too, but beside an email or a figure."""
        return any(map(self.knows, cells)) and not re.search(r"@|\d{3}", " ".join(cells))

    def _score(self, headers: Sequence[str]) -> int:
        """How much a row looks like the header: above 0 only if it names what is needed."""
        headers = [cell for cell in headers if len(cell) < 200 and any(map(str.isalpha, cell))]
        keys = set(map(header_key, headers))
        found = {
            c.name for c in self._matched if self._candidates(c, headers, keys & self._claimed)
        }
        enough = any(found.issuperset(names) for names in self.needs)
        return len(found) if enough else len(found) - len(self.columns)

    def _candidates(self, column: Column, headers: Sequence[str], claimed: set[str]) -> list[int]:
        keys = {at: header_key(header) for at, header in enumerate(headers) if header}
        if (pick := self._picks.get(column.name)) is not None:
            exact = [at for at in keys if headers[at] == pick]
            return exact or [at for at, key in keys.items() if pick and key == header_key(pick)]
        if column.kind != "text":  # an address may serve as a name too, but no figure serves twice
            taken = set(map(header_key, self._picks.values()))
            keys = {at: key for at, key in keys.items() if key not in taken}
        spellings, guesses = column.spellings(), [header_key(guess) for guess in column.guesses]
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
        if (likely := next(filter(None, guessed), [])) or self.chosen is None:
            return likely
        further = {*map(header_key, column.further), *(spellings if column.kind != "text" else ())}
        loosest = {at: without_units(headers[at], column.kind, loosely=True) for at in free}
        return [at for at in free if further & {keys[at], loosest[at]}]

    def _is_bad_guess(self, column: Column, table: InputTable, at: int) -> bool:
        """Whether the cells disprove a guessed header, as North and South do under `Area`."""
        key, text = header_key(table.headers[at]), table.text(at)
        if self.is_chosen(column.name) or key in column.spellings():
            return False
        if column.name == "state" and key == "region":  # and not `North`
            return not text.str.contains(r"^([A-Za-z]{2})?$").all()
        if column.name == "geoid" and key in map(header_key, column.guesses + column.further):
            return text.is_duplicated().any()
        if key in map(header_key, column.further) and column.kind not in ("text", "degrees"):
            return not text.str.contains(r"\d").any()
        is_guess = key in map(header_key, column.guesses)
        return is_guess and column.kind == "area" and not text.str.contains(r"^\d").any()

    def _ambiguous(self, column: Column, rivals: list[str], headers: list[str]) -> NeedsChoice:
        advice = "Rename one."
        if self.chosen is not None and len(set(rivals)) > 1:
            advice = by_reader(f'Choose with --column "{column.name}={rivals[-1]}".', "Choose one.")
        both = " and ".join(map(repr, rivals[:6]))
        return NeedsChoice(
            f"The columns {both} could each be {named(column.name)}.",
            advice,
            "columns",
            headers,
            [f"{column.name}={header}" for header in dict.fromkeys(rivals[:6])],
        )


def _by_the_year(found: list[int], headers: list[str], column: Column) -> list[int]:
    """Of columns that give one figure twice, as `Rent/yr` and `Rent/mo` do, the yearly one."""
    periods = {at: units_in(headers[at], column.kind).get("period") for at in found}
    yearly = [at for at, unit in periods.items() if unit and unit.factor == 1]
    return yearly if len(yearly) == 1 and all(periods.values()) else found
