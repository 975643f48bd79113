"""Jobs by census block, from the workplace files of LEHD LODES."""

import csv
import gzip
import zlib
from collections.abc import Collection
from pathlib import Path

import polars as pl

from warehouse.national.states import STATES
from warehouse.sources.connecticut import current_ids
from warehouse.sources.downloads import download
from warehouse.sources.hosts import LODES as SOURCE
from warehouse.sources.http import SourceError
from warehouse.sources.replies import require

COLUMNS = ("w_geocode", "C000")
SCHEMA = pl.Schema({"block": pl.String(), "geoid": pl.String(), "jobs": pl.Int64()})
_YEARS_BACK = 8


def jobs_path(state: str, year: int) -> str:
    postal = STATES[state].postal.lower()
    return f"LODES8/{postal}/wac/{postal}_wac_S000_JT00_{year}.csv.gz"


def state_jobs(state: str, year: int, tracts: Collection[str]) -> tuple[int, pl.DataFrame] | None:
    """The newest year up to `year` that the state has, and its jobs. Some states skip years.

    A block with no jobs has no row.
    """
    for tried in range(year, year - _YEARS_BACK - 1, -1):
        try:
            jobs = download(SOURCE, jobs_path(state, tried), read_jobs)
        except SourceError as error:
            if error.status != 404:
                raise
        else:
            now = current_ids((block[:11] for block in jobs), tracts)
            if rows := [(one, now[one[:11]], jobs[one]) for one in jobs if one[:11] in now]:
                return tried, pl.DataFrame(rows, SCHEMA, orient="row")
    return None


def read_jobs(file: Path) -> dict[str, int]:
    try:
        with gzip.open(file, "rt", encoding="utf-8-sig", newline="") as text:
            rows = csv.reader(text)
            require(SOURCE, file.name, header := next(rows, []), COLUMNS)
            block, jobs = (header.index(column) for column in COLUMNS)
            return {row[block]: int(row[jobs]) for row in rows if row}
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise SOURCE.cut_short(file.name, "it is not a whole gzip file") from None
    except SourceError:
        raise
    except (ValueError, IndexError, csv.Error):
        raise SOURCE.error(f"{file.name} has a row without a count of jobs.") from None
