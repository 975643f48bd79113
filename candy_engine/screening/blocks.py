"""Folds for spatial cross-validation. With random folds, a cell's neighbours would give it away.

The folds are k-means clusters, as in `spatial_clustering_cv` of R's spatialsample package:
https://www.rdocumentation.org/packages/spatialsample/versions/0.1.0/topics/spatial_clustering_cv
"""

import numpy as np

from candy_engine.jit import Floats, Ints

BLOCKS = 5
_CONUS_ALBERS, _CONUS = "EPSG:5070", (-125, 24, -66, 50)


def spatial_blocks(lon: Floats, lat: Floats) -> Ints:
    """Each cell's block, by k-means on the centres in an equal-area plane."""
    if len(lon) <= BLOCKS:
        return np.arange(len(lon))
    from pyproj import Proj
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    west, south, east, north = _CONUS
    x, y = float(np.median(lon)), float(np.median(lat))
    in_conus = west <= x <= east and south <= y <= north
    plane = Proj(_CONUS_ALBERS if in_conus else f"+proj=laea +lon_0={x} +lat_0={y} +ellps=GRS80")
    means = KMeans(BLOCKS, random_state=0, n_init=10)
    # On a busy machine, OpenMP's threads wait on one another for a hundred times the work.
    with threadpool_limits(1, "openmp"):
        block: Ints = means.fit_predict(np.column_stack(plane(lon, lat))).astype(np.int64)
    return block
