"""A store's attributes reach the engine from any kind of table."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from candy_engine import InputError, Scenario, Store

POINT = {"lon": [-84.3], "lat": [33.7]}
GIVEN = {"Drive-Thru?": "Yes", "parking": "40", "setting": " Mall", "age": None}
MAP = pa.array([list(GIVEN.items())], pa.map_(pa.string(), pa.string()))


@pytest.mark.parametrize(
    "frame",
    [
        pa.table(POINT | {"attributes": MAP}),
        pl.from_arrow(pa.table(POINT | {"attributes": MAP})),
        pl.DataFrame(POINT | {"attributes": [GIVEN]}),
        pd.DataFrame(POINT | {"attributes": [GIVEN]}),
        [{"lon": -84.3, "lat": 33.7, "attributes": GIVEN}],
    ],
)
def test_a_map_a_struct_and_a_dict_give_the_same(frame):
    [store] = Scenario(add=frame).add
    assert store.attributes == {"drive_thru": 1.0, "parking": 40.0, "setting": "mall"}


def test_stores_are_compared_by_their_attributes_and_can_be_hashed():
    stores = {Store(lon=0, lat=0, attributes={"parking": spaces}) for spaces in (1, 1.0, "1", 2)}
    assert len(stores) == 2
    with pytest.raises(InputError, match="names with their values"):
        Store(lon=0, lat=0, attributes="parking")
