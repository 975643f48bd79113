import numpy as np

from candy_engine.planning.problem.rows import RowMatrix


def test_the_bounds_count_every_pick_that_a_row_allows_despite_rounding():
    """Ten uses of 0.1 fit in a limit of 1, though `1 // 0.1` is 9."""
    rows = RowMatrix(
        row=np.tile([0, 1, 2], (12, 1)),
        use=np.tile([1.0, 1.0, 0.1], (12, 1)),
        slack=np.array([100.0, 40.0, 1.0]),
    )
    assert rows.most_of(np.arange(12)) == 10
