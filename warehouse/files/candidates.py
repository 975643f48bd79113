"""A planner's own list of candidate sites."""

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
    for line, lon, lat in rows.select("line", "lon", "lat").rows():
        if lon is None or lat is None:
            raise InputError(f"{file.name}: line {line}: lon and lat are both needed.")
    return rows.drop("line").to_dicts(), ignored
