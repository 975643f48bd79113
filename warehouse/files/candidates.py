"""A planner's own list of candidate sites."""

import re
from pathlib import Path

from candy_engine.errors import InputError
from warehouse.files.columns import CANDIDATES
from warehouse.files.table import read_table
from warehouse.files.text import read_file


def read_candidates(file: Path) -> tuple[list[dict[str, object]], list[str]]:
    """The sites in the form that `find_sites` takes, and the headers that were not used."""
    rows, ignored = read_table(read_file(file), file.name, CANDIDATES)
    if rows.is_empty():
        raise InputError(f"{file.name} lists no sites.")
    sites = rows.drop("sales", "opened", "months").to_dicts()
    for site in sites:
        where = f"{file.name}: line {site.pop('line')}"
        if site["lon"] is None or site["lat"] is None:
            raise InputError(f"{where}: lon and lat are both needed.")
        for name in ("size", "cost"):
            if site[name] is not None and site[name] <= 0:
                raise InputError(f"{where}: {name} is {site[name]:g}; it must be above 0.")
        site["segments"] = re.findall(r"[^\s+,;|]+", site["segments"] or "")
    return sites, ignored
