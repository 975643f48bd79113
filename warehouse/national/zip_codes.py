"""ZIP codes as people write them, and where the people of each one live."""

import re
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from candy_engine.jit import Floats
from warehouse.national import tables
from warehouse.national.nearby import nearest_rows
from warehouse.national.residents import NONE, at_their_people, claimed, in_km
from warehouse.national.towns import landmarks

# A spreadsheet drops leading zeros, and may write a number with a decimal or a comma.
_WRITTEN = re.compile(r"(?i)(?:zip(?: code)? )?([0-9]{3,5}?)(?:\.0|[-\u2013 ]?[0-9]{4})?")
_LARGE = 8000  # people, who fill a tract or two
_LEAST_FOUND, _EMPTY_KM, _NEIGHBOURHOOD_KM = 0.2, 10, 5


def zip_code(text: str) -> str | None:
    """The five digits in `02134`, `2134`, `02134-1001` or `21341001`; None in anything else."""
    found = _WRITTEN.fullmatch(re.sub(r"^([0-9]{1,2}),(?=[0-9]{3}$)", r"\1", text.strip()))
    return found[1].zfill(5) if found else None


@cache
def zip_states() -> dict[str, str]:
    """For each ZIP code that has an area, the FIPS code of its state, by the nearest tract."""
    codes, known = tables.zctas(), landmarks()
    nearest = nearest_rows(_points(codes), _points(known))[0]
    # The codes of one sorting center share three digits and a state, which settles those on a line.
    states = codes.select("zcta", state=known["county"][nearest].str.head(2)).with_columns(
        pl.col("state").mode().min().over(pl.col("zcta").str.head(3))
    )
    return dict(states.rows())


@cache
def zip_points(state: str) -> dict[str, tuple[float, float]]:
    """The longitude and latitude of the people of each ZIP code of a state."""
    own = [code for code, within in zip_states().items() if within == state]
    codes = tables.zctas().filter(pl.col("zcta").is_in(own))
    tracts = tables.tracts().filter(pl.col("geoid").str.starts_with(state))
    owner = claimed(tracts, codes)
    if len(tracts):
        _give_strays_their_people(codes, tracts, owner)
    moved = at_their_people(codes, tracts, owner, np.ones(len(codes), np.bool_))
    return {code: (lon, lat) for code, lon, lat in moved.select("zcta", "lon", "lat").rows()}


def _give_strays_their_people(
    codes: pl.DataFrame, tracts: pl.DataFrame, owner: NDArray[np.intp]
) -> None:
    """A city's code may take in wilderness, where its point then lies, as Fairbanks' 99701 does.

    Its people are among the tracts that no code claimed, beside the codes of its sorting center.
    """
    points, centers, people = in_km(tracts), in_km(codes), tracts["pop"].to_numpy()
    pop, prefix = codes["pop"].fill_null(0).to_numpy(), codes["zcta"].str.head(3).to_numpy()
    found = np.bincount(owner[owner != NONE], people[owner != NONE], len(codes))
    beside = prefix[nearest_rows(_points(tracts), _points(codes))[0]]
    for code in np.flatnonzero((pop >= _LARGE) & (found < _LEAST_FOUND * pop)):
        km = np.linalg.norm(points - centers[code], axis=1)
        free = np.flatnonzero((owner == NONE) & (beside == prefix[code]))
        if len(free) and 2 * people[km < _EMPTY_KM].sum() < pop[code]:
            near = np.linalg.norm(points[free, None] - points[free], axis=2) < _NEIGHBOURHOOD_KM
            best = (np.minimum(near @ people[free], pop[code]) / km[free]).argmax()
            owner[owner == code] = NONE
            owner[free[near[best]]] = code


def _points(rows: pl.DataFrame) -> Floats:
    points: Floats = rows.select("lon", "lat").to_numpy()
    return points
