"""A market's cells as arrays in id order, with their neighbours."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Self

import h3
import numpy as np
import pyarrow as pa

from candy_engine.errors import InputError
from candy_engine.jit import Flags, Floats, Ints
from candy_engine.model.columns import floats, sorted_by_id
from candy_engine.screening import grid
from candy_engine.screening.study import DISPLAY_ONLY, FIELDS, SHOP_COUNTS
from candy_engine.wording import labelled


class Cells:
    """Cells from a table with the columns of the warehouse's `hexes`. Only `h3` is needed."""

    def __init__(self, table: pa.Table) -> None:
        self.table, self.names = sorted_by_id(table, "hexes", "h3")
        self.ids = grid.cell_ids(self.names)
        self.resolution: int = h3.get_resolution(self.names[0])
        self.lon, self.lat = grid.centres(self.ids)
        self.values = {
            name: floats(self.table, name) for name in (*FIELDS, "land_km2", DISPLAY_ONLY)
        }
        self._disks: dict[int, Ints] = {}

    def __len__(self) -> int:
        return len(self.names)

    def has(self, name: str) -> bool:
        return not np.isnan(self.values[name]).all()

    @cached_property
    def size_field(self) -> str:
        """What stands for population. A user's zones may give only households or demand."""
        return next(filter(self.has, ("pop", "households", "demand")), "pop")

    def usable(self, name: str) -> str | None:
        """The field itself if it has values, else what stands in for it, if anything."""
        if not self.has(name) and name in ("pop", "pop_density_km2"):
            name = self.size_field
        return name if self.has(name) else None

    def disk(self, steps: int) -> Ints:
        """The rows within `steps` of each cell, itself included, filled out with -1."""
        if steps not in self._disks:
            self._disks[steps] = grid.rows_of(self.ids, grid.disks(self.ids, steps))
        return self._disks[steps]

    def mean_around(self, values: Floats, steps: int) -> Floats:
        rows = self.disk(steps)
        means: Floats = grid.sum_over(rows, values) / (rows >= 0).sum(axis=1)
        return means

    def without_shops(self, hidden: Flags) -> Self:
        """The same cells as they would be if no shop of any kind stood in the hidden ones."""
        counts = {name: np.where(hidden, 0, self.values[name]) for name in SHOP_COUNTS}
        ring = grid.sum_over(self.disk(1), counts["n_shops"])
        unknown = np.full(len(self), np.nan)
        masked = copy(self)
        masked.values = self.values | counts | {"n_shops_ring1": ring, DISPLAY_ONLY: unknown}
        return masked

    def rows(self, names: Iterable[str]) -> Ints:
        return np.array([self.row(name) for name in names], np.int64)

    def row(self, name: str) -> int:
        cell = name.strip().lower()
        if not (len(cell) == 15 and cell.isalnum() and h3.is_valid_cell(cell)):
            raise InputError(f"{name[:40]!r} is not an H3 cell, such as {self.names[0]!r}.")
        if (resolution := h3.get_resolution(cell)) != self.resolution:
            raise InputError(
                f"The cell {cell} is at resolution {resolution}, and this market's cells are at"
                f" {self.resolution}."
            )
        if (row := self._find(cell)) < 0:
            raise InputError(f"The cell {cell} is outside this market.")
        return row

    def row_at(self, lon: float, lat: float) -> int:
        if (row := self.find_point(lon, lat)) >= 0:
            return row
        swapped = " Are they swapped?" if self.find_point(lat, lon) >= 0 else ""
        raise InputError(
            f"No cell of this market holds {labelled('lon')} {lon:g}, {labelled('lat')}"
            f" {lat:g}.{swapped}"
        )

    def find_point(self, lon: float, lat: float) -> int:
        """The row of the cell that holds a point, or -1."""
        on_earth = abs(lon) <= 180 and abs(lat) <= 90
        return self._find(h3.latlng_to_cell(lat, lon, self.resolution)) if on_earth else -1

    def _find(self, cell: str) -> int:
        return int(grid.rows_of(self.ids, grid.cell_ids([cell]))[0])
