"""ZIP codes as people write them, and where the people of each one live."""

import re
from functools import cache

import numpy as np
import polars as pl

from warehouse.national import tables
from warehouse.national.nearby import nearest_rows
from warehouse.national.residents import at_their_people, claimed
from warehouse.national.towns import landmarks

# A spreadsheet drops leading zeros, and may write a number with a decimal or a comma.
_WRITTEN = re.compile(r"(?i)(?:zip(?: code)? )?([0-9]{3,5}?)(?:\.0|[-\u2013 ]?[0-9]{4})?")


def zip_code(text: str) -> str | None:
    """The five digits in `02134`, `2134`, `02134-1001` or `21341001`; None in anything else."""
    found = _WRITTEN.fullmatch(re.sub(r"^([0-9]{1,2}),(?=[0-9]{3}$)", r"\1", text.strip()))
    return found[1].zfill(5) if found else None


@cache
def zip_states() -> dict[str, str]:
    """For each ZIP code that has an area, the FIPS code of its state, by the nearest tract."""
    codes, known = tables.zctas(), landmarks()
    nearest = nearest_rows(*(rows.select("lon", "lat").to_numpy() for rows in (codes, known)))[0]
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
    moved = at_their_people(codes, tracts, claimed(tracts, codes), np.ones(len(codes), np.bool_))
    return {code: (lon, lat) for code, lon, lat in moved.select("zcta", "lon", "lat").rows()}
