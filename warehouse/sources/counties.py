"""Counties by FIPS code or by name."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache, partial
from typing import NamedTuple

from candy_engine.errors import InputError
from warehouse.sources import connecticut
from warehouse.sources.hosts import BOUNDARIES
from warehouse.sources.replies import as_features
from warehouse.sources.states import STATES
from warehouse.tables.shops import normalize_name


class County(NamedTuple):
    fips: str
    name: str
    full_name: str

    def __str__(self) -> str:
        return f"{self.full_name}, {STATES[self.fips[:2]].postal} ({self.fips})"


def boundary_path(year: int, area: str, level: str) -> str:
    return f"geo/tiger/GENZ{year}/shp/cb_{year}_{area}_{level}_500k.zip"


def all_counties(year: int) -> dict[str, County]:
    columns = ("GEOID", "NAME", "NAMELSAD")
    read = partial(as_features, BOUNDARIES, columns=columns, shapes=False)
    rows = BOUNDARIES.download(boundary_path(year, "us", "county"), read).to_pylist()
    counties = (County(*(row[column] for column in columns)) for row in rows)
    return {county.fips: county for county in counties if county.fips[:2] in STATES}


def named_counties(codes: Sequence[str], year: int) -> dict[str, County]:
    for code in codes:
        if problem := connecticut.code_problem(code, year):
            raise BOUNDARIES.error(problem)
    known = all_counties(year)
    if absent := [code for code in codes if code not in known]:
        raise BOUNDARIES.error(
            f"there is no county {', '.join(absent)} in {year}. Correct area.counties in"
            " market.toml."
        )
    return {code: known[code] for code in codes}


def resolve_counties(text: str, year: int) -> list[str]:
    """The codes in a list such as `08031, 08005` or `Denver, Adams, CO; Laramie WY`.

    A state applies to the names before it. Only names need the network.
    """
    known = cache(lambda: list(all_counties(year).values()))
    codes: list[str] = []
    waiting: list[str] = []
    for part in filter(None, (part.strip() for part in re.split(r"[,;]", text))):
        state = _STATE_CODES.get(_key(part), "")
        # Washington is a state after the name of one of its counties, and else a county.
        if state and waiting and (len(part) == 2 or _matches(waiting[-1], state, known())):
            codes += [_one(name, state, known()) for name in waiting]
            waiting = []
        elif re.fullmatch(r"[0-9\s]+", part):
            codes += [_code(digits, year) for digits in part.split()]
        else:
            waiting.append(part)
    codes += [_one(name, "", known()) for name in waiting]
    if not codes:
        raise InputError('--counties takes FIPS codes or names, such as 08031 or "Denver, CO".')
    return sorted(set(codes))


def _key(name: str) -> str:
    return re.sub(r"^saint(e?) ", r"st\1 ", normalize_name(name)).replace(" ", "")


_STATE_CODES = {_key(name): code for code, state in STATES.items() for name in state}


def _code(digits: str, year: int) -> str:
    code = digits.zfill(5)  # a spreadsheet drops the leading zero
    if len(digits) not in (4, 5) or code[:2] not in STATES:
        raise InputError(
            f"{digits} is not a county's FIPS code, which has two digits for the state and three"
            " for the county."
        )
    if problem := connecticut.code_problem(code, year):
        raise InputError(problem)
    return code


def _matches(name: str, state: str, known: list[County]) -> list[County]:
    pool, key = [county for county in known if county.fips.startswith(state)], _key(name)
    return [c for c in pool if _key(c.full_name) == key] or [c for c in pool if _key(c.name) == key]


def _one(name: str, state: str, known: list[County]) -> str:
    words, bare = name.split(), name
    found = _matches(name, state, known)
    for cut in range(1, len(words)):  # its own state may follow it without a comma
        if not found and (own := _STATE_CODES.get(_key(" ".join(words[cut:])))):
            bare, state = " ".join(words[:cut]), own
            found = _matches(bare, state, known)
    if len(found) == 1:
        return found[0].fips
    if found:
        listed = "; ".join(map(str, found[:8])) + ("; and more" if found[8:] else "")
        raise InputError(f"{name!r} could be {listed}. Add the state, the full name or the code.")
    where = f" in {STATES[state].name}" if state else ""
    pool = {_key(county.name): county for county in known if county.fips.startswith(state)}
    hint = "".join(f" Did you mean {pool[key]}?" for key in get_close_matches(_key(bare), pool, 1))
    if state == connecticut.STATE:
        hint = f" {connecticut.advice()}"
    raise InputError(f"There is no county {bare!r}{where}.{hint}")
