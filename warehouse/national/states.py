"""The states and territories that the ACS covers."""

import re
from typing import NamedTuple

from candy_engine.errors import InputError, unknown
from candy_engine.wording import by_reader
from warehouse.national.names import name_key

PUERTO_RICO = "72"


class State(NamedTuple):
    postal: str
    name: str


_LISTED = """
01 AL Alabama, 02 AK Alaska, 04 AZ Arizona, 05 AR Arkansas, 06 CA California, 08 CO Colorado,
09 CT Connecticut, 10 DE Delaware, 11 DC District of Columbia, 12 FL Florida, 13 GA Georgia,
15 HI Hawaii, 16 ID Idaho, 17 IL Illinois, 18 IN Indiana, 19 IA Iowa, 20 KS Kansas,
21 KY Kentucky, 22 LA Louisiana, 23 ME Maine, 24 MD Maryland, 25 MA Massachusetts,
26 MI Michigan, 27 MN Minnesota, 28 MS Mississippi, 29 MO Missouri, 30 MT Montana,
31 NE Nebraska, 32 NV Nevada, 33 NH New Hampshire, 34 NJ New Jersey, 35 NM New Mexico,
36 NY New York, 37 NC North Carolina, 38 ND North Dakota, 39 OH Ohio, 40 OK Oklahoma,
41 OR Oregon, 42 PA Pennsylvania, 44 RI Rhode Island, 45 SC South Carolina, 46 SD South Dakota,
47 TN Tennessee, 48 TX Texas, 49 UT Utah, 50 VT Vermont, 51 VA Virginia, 53 WA Washington,
54 WV West Virginia, 55 WI Wisconsin, 56 WY Wyoming, 72 PR Puerto Rico
"""
STATES = {
    code: State(postal, name)
    for code, postal, name in (entry.strip().split(" ", 2) for entry in _LISTED.split(","))
}
"""By FIPS code."""
STATE_CODES = {name_key(name): code for code, state in STATES.items() for name in state}
"""FIPS codes, by the `name_key` of a state's name and of its postal code."""


def state_code(name: str) -> str:
    """The FIPS code of a state that is given by name, postal code or FIPS code."""
    if code := STATE_CODES.get(name_key(name)):
        return code
    if name.zfill(2) in STATES:
        return name.zfill(2)
    raise unknown("state", name, [state.name for state in STATES.values()])


def resolve_states(text: str) -> list[str]:
    """The postal codes in a list such as `IA, Nebraska` or `IA NE`."""
    names: list[str] = []
    for part in filter(None, (part.strip() for part in re.split(r"[,;]", text))):
        words = part.split()
        apart = name_key(part) not in STATE_CODES and all(len(word) <= 2 for word in words)
        names += words if apart else [part]
    if not names:
        raise InputError(
            by_reader("--states takes", "Give the states as")
            + ' names or postal codes, such as "Iowa, NE".'
        )
    return sorted({STATES[state_code(name)].postal for name in names})
