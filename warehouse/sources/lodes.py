"""Jobs by census block, from the workplace files of LEHD LODES."""

import csv
import gzip
import zlib
from collections.abc import Collection
from functools import partial
from pathlib import Path

from warehouse.national.states import STATES
from warehouse.sources.hosts import LODES as SOURCE
from warehouse.sources.http import SourceError
from warehouse.sources.replies import require

COLUMNS = ("w_geocode", "C000")
_YEARS_BACK = 8


def jobs_path(state: str, year: int) -> str:
    postal = STATES[state].postal.lower()
    return f"LODES8/{postal}/wac/{postal}_wac_S000_JT00_{year}.csv.gz"


def state_jobs(state: str, year: int, blocks: Collection[str]) -> tuple[int, dict[str, int]] | None:
    """The newest year up to `year` that the state has, and its jobs. Some states skip years."""
    for tried in range(year, year - _YEARS_BACK - 1, -1):
        try:
            jobs = SOURCE.download(jobs_path(state, tried), partial(read_jobs, blocks=blocks))
        except SourceError as error:
            if error.status != 404:
                raise
        else:
            if jobs:
                return tried, jobs
    return None


def read_jobs(file: Path, blocks: Collection[str]) -> dict[str, int]:
    try:
        with gzip.open(file, "rt", encoding="utf-8-sig", newline="") as text:
            rows = csv.reader(text)
            require(SOURCE, file.name, header := next(rows, []), COLUMNS)
            block, jobs = (header.index(column) for column in COLUMNS)
            return {row[block]: int(row[jobs]) for row in rows if row and row[block] in blocks}
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise SOURCE.cut_short(file.name, "it is not a whole gzip file") from None
    except SourceError:
        raise
    except (ValueError, IndexError, csv.Error):
        raise SOURCE.error(f"{file.name} has a row without a count of jobs.") from None
