"""Our stores stand in for each other more than competitors do."""

import numpy as np
import pyarrow as pa
import pytest

from candy_engine import Assumptions, Format, Market, Trade, run_market

SHOP = Trade(category="plain", formats={"shop": Format(cost=100, carries=("plain",))})


def captured(sizes, **assumptions):
    """What stores of these sizes take of $1,000, where they stand with a competitor of size 1."""
    place, count = {"lon": [-90.0], "lat": [40.0]}, len(sizes)
    stores = {"id": list("abc"[:count]), "lon": [-90.0] * count, "lat": [40.0] * count}
    market = Market(
        SHOP,
        pa.table({"geoid": ["z"], "demand": [1000]} | place),
        stores=pa.table(stores | {"size": sizes}),
        competitors=pa.table(place | {"size": [1.0]}),
    )
    return run_market(market, Assumptions(outside_option=0, **assumptions)).captured[:, 0]


@pytest.mark.parametrize("substitution", [0, 0.4, 0.9])
def test_a_lone_store_keeps_its_share_and_twins_pull_less_than_double(substitution):
    assert captured([1.0], substitution=substitution) == pytest.approx([500])
    chain = 2 ** (1 - substitution)
    each = 1000 * chain / (chain + 1) / 2
    assert captured([1.0, 1.0], substitution=substitution) == pytest.approx([each, each])


def test_the_strongest_and_the_weakest_pulls_stay_in_range():
    extreme = {"substitution": 0.9, "alpha": 10}
    assert captured([1e-6, 1e6, 1e6], **extreme) == pytest.approx([0, 500, 500])
    tiny = captured([1e-6, 1e-6], **extreme)
    assert np.log(tiny) == pytest.approx([np.log(1000 * 1e-60 * 2**0.1 / 2)] * 2)
