"""Counties by FIPS code or by name."""

import re
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from warehouse.national import tables
from warehouse.national.names import name_key
from warehouse.national.states import STATE_CODES, STATES

CONNECTICUT = "09"
PLANNING_REGIONS = (
    "Connecticut's county codes are planning regions since ACS 2022: 09110 Capitol, 09120 Greater"
    " Bridgeport, 09130 Lower Connecticut River Valley, 09140 Naugatuck Valley, 09150 Northeastern,"
    " 09160 Northwest Hills, 09170 South Central, 09180 Southeastern, 09190 Western."
)
_KIND = re.compile(
    r" (County|Parish|(City and )?Borough|Census Area|Municipality|Municipio|Planning Region|city)$"
)


class County(NamedTuple):
    fips: str
    name: str
    full_name: str

    def __str__(self) -> str:
        return f"{self.full_name}, {STATES[self.fips[:2]].postal} ({self.fips})"


@cache
def counties_by_code() -> dict[str, County]:
    rows = tables.counties().select("fips", "name").rows()
    return {fips: County(fips, _KIND.sub("", name), name) for fips, name in rows}


def resolve_counties(text: str) -> list[str]:
    """The codes in a list such as `08031, 08005` or `Denver, Adams, CO; Laramie WY`.

    A state applies to the names before it.
    """
    known = list(counties_by_code().values())
    codes: list[str] = []
    waiting: list[str] = []
    for part in filter(None, (part.strip() for part in re.split(r"[,;]", text))):
        state = STATE_CODES.get(name_key(part), "")
        # Washington is a state after the name of one of its counties, and else a county.
        if state and waiting and (len(part) == 2 or _matches(waiting[-1], state, known)):
            codes += [_one(name, state, known) for name in waiting]
            waiting = []
        elif re.fullmatch(r"[0-9\s]+", part):
            codes += [county_code(digits) for digits in part.split()]
        else:
            waiting.append(part)
    codes += [_one(name, "", known) for name in waiting]
    if not codes:
        raise InputError(
            by_reader("--counties takes", "Give the counties as")
            + ' FIPS codes or names, such as 08031 or "Denver, CO".'
        )
    return sorted(set(codes))


def county_code(digits: str) -> str:
    code = digits.zfill(5)  # a spreadsheet drops the leading zero
    if len(digits) not in (4, 5) or code[:2] not in STATES:
        raise InputError(
            f"{digits} is not a county's FIPS code, which has two digits for the state and three"
            " for the county."
        )
    if code not in counties_by_code():
        if code.startswith(CONNECTICUT) and code < "09100":
            raise InputError(f"{code} is a former county. {PLANNING_REGIONS}")
        raise InputError(f"There is no county {code} in {STATES[code[:2]].name}.")
    return code


def _matches(name: str, state: str, known: list[County]) -> list[County]:
    pool, key = [county for county in known if county.fips.startswith(state)], name_key(name)
    return [c for c in pool if name_key(c.full_name) == key] or [
        c for c in pool if name_key(c.name) == key
    ]


def _one(name: str, state: str, known: list[County]) -> str:
    words, bare = name.split(), name
    found = _matches(name, state, known)
    for cut in range(1, len(words)):  # its own state may follow it without a comma
        if not found and (own := STATE_CODES.get(name_key(" ".join(words[cut:])))):
            bare, state = " ".join(words[:cut]), own
            found = _matches(bare, state, known)
    if len(found) == 1:
        return found[0].fips
    if found:
        listed = "; ".join(map(str, found[:8])) + ("; and more" if found[8:] else "")
        more = "" if state else "the state, "
        raise InputError(f"{name!r} could be {listed}. Give {more}the full name or the code.")
    where = f" in {STATES[state].name}" if state else ""
    pool = {name_key(county.name): county for county in known if county.fips.startswith(state)}
    hint = "".join(
        f" Did you mean {pool[key]}?" for key in get_close_matches(name_key(bare), pool, 1)
    )
    if state == CONNECTICUT:
        hint = f" {PLANNING_REGIONS}"
    raise InputError(f"There is no county {bare!r}{where}.{hint}")
