"""The search for the pairs that a matrix lacks, against measuring every pair."""

import numpy as np
import polars as pl
import pytest

from candy_engine.model.travel import haversine_km
from warehouse.travel.cutoff import _LONG, _missing


@pytest.mark.parametrize(("cut_km", "lost"), [(6, 0), (6, 0.05), (99, 0.001), (99, 0), (0.4, 0)])
@pytest.mark.parametrize(("pace", "longest"), [(1.3, 8), (1.3, 1e6), (0, 8)])
def test_missing_pairs_match_brute_force(cut_km, lost, pace, longest):
    random, zones, places = np.random.default_rng(0), 300, 320
    lon, lat = random.uniform(0, 0.2, (2, places)) + np.array([[-93], [41]])
    kind = ["zone"] * zones + ["store"] * (places - zones)
    at, origin = np.indices((places, zones)).reshape(2, -1)
    km = haversine_km(lon[origin], lat[origin], lon[at], lat[at])
    pairs = pl.DataFrame({"at": at, "origin": origin, "straight": km})
    kept = (km <= cut_km) & (random.random(len(km)) >= lost)

    points = pl.DataFrame({"kind": kind, "lon": lon, "lat": lat})
    found = _missing(pairs, pairs.filter(kept), points, pace, longest)
    assert found.pairs == (~kept).sum()
    assert found.long == (km[~kept] * pace > _LONG * longest).sum()
    assert found.nearest_km == pytest.approx(km[~kept].min(initial=np.inf), rel=1e-6)
