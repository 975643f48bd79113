"""The Census Data API, for a user who has a key."""

import re
from collections.abc import Collection, Sequence

from warehouse.progress import progress
from warehouse.sources.acs_cells import Figures, Labels, figure, label_path
from warehouse.sources.hosts import DATA_API as SOURCE
from warehouse.sources.http import Source, census_key
from warehouse.sources.replies import as_json, require

_CELLS_A_CALL = 24  # each with its margin, of the 50 variables allowed


class DataApi:
    source: Source = SOURCE

    def __init__(self, year: int) -> None:
        self.year = year

    def batches(self, cells: Sequence[str]) -> list[Sequence[str]]:
        """The cells that one request can fetch together."""
        return [cells[at : at + _CELLS_A_CALL] for at in range(0, len(cells), _CELLS_A_CALL)]

    def figures(self, batch: Sequence[str], tracts: Collection[str]) -> Figures:
        """The cells of every tract in the counties of `tracts`."""
        counties = sorted({geoid[:5] for geoid in tracts})
        found: Figures = {}
        with progress(f"ACS {self.year}", len(counties)) as advance:
            for county in counties:
                found |= self.of_county(county, batch)
                advance(1)
        return found

    def of_county(self, county: str, cells: Sequence[str]) -> Figures:
        query = {
            "get": ",".join(f"{cell}{kind}" for cell in cells for kind in "EM"),
            "for": "tract:*",
            "in": f"state:{county[:2]} county:{county[2:]}",
            "key": census_key(),
        }
        path = f"{self.year}/acs/acs5"
        return SOURCE.fetch(path, lambda content: reply_figures(content, cells), query=query)

    def labels(self, table: str) -> Labels:
        path = f"{self.year}/acs/acs5/groups/{table}.json"
        query = {"key": census_key()}
        return SOURCE.fetch(path, group_labels, query=query)


def reply_figures(content: bytes, cells: Sequence[str]) -> Figures:
    table = as_json(SOURCE, content, "its reply")
    if not (isinstance(table, list) and table and all(isinstance(row, list) for row in table)):
        raise SOURCE.error("its reply is not a table.")
    header, *rows = table
    require(SOURCE, "its reply", map(str, header), ["state", *(f"{cell}E" for cell in cells)])
    if any(len(row) != len(header) for row in rows):
        raise SOURCE.cut_short("its reply", "a row is not whole")
    found: Figures = {}
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        geoid = "".join(str(row.get(part, "")) for part in ("state", "county", "tract"))
        found[geoid] = {c: figure(SOURCE, row[f"{c}E"], row.get(f"{c}M")) for c in cells}
    return found


def group_labels(content: bytes) -> Labels:
    try:
        variables = as_json(SOURCE, content, "its list of labels")["variables"]
        return {
            label_path(about["label"].split("!!")[1:]): code.removesuffix("E")
            for code, about in variables.items()
            if re.fullmatch(r"\w+_\d+E", code)
        }
    except (KeyError, TypeError, AttributeError):
        raise SOURCE.error("its list of labels is not in the known layout.") from None
