"""Remake warehouse/bundled/us/borderlands.wkb from Natural Earth's countries at 1:10 million.

python scripts/draw_borderlands.py countries-10m.json
"""

import sys

import numpy as np
import pyogrio
import shapely

from warehouse.national import tables
from warehouse.national.outlines import BORDERLANDS, tract_outlines

NEIGHBOURS = ["Canada", "Mexico"]
WIDTH, TOLERANCE = 2.5, 0.005  # degrees; the width holds a ring of 100 miles


def main(path: str) -> None:
    _, table = pyogrio.read_arrow(path, layer="countries", columns=["name"])
    shapes = shapely.from_wkb(table["wkb_geometry"])[np.isin(table["name"], NEIGHBOURS)]
    foreign = shapely.union_all(shapely.make_valid(shapes, method="structure"))
    country = shapely.coverage_union_all(tract_outlines(np.arange(len(tables.tracts()))))
    near = foreign & country.simplify(0.1).buffer(WIDTH, 4)
    BORDERLANDS.write_bytes(near.simplify(TOLERANCE).wkb)


if __name__ == "__main__":
    main(sys.argv[1])
