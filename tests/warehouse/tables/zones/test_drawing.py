import numpy as np
import polars as pl
import pytest
import shapely

from warehouse.market.home import BUNDLED
from warehouse.national import tables
from warehouse.national.outlines import tract_land_km2
from warehouse.national.voronoi import areas_km2
from warehouse.tables.zones.drawing import with_outlines

OMAHA = shapely.Point(-95.94, 41.26)
BLANK = {"wkt": pl.lit(None, pl.String), "land_km2": pl.lit(None, pl.Float64)}


def tracts(*codes):
    wanted = pl.any_horizontal(pl.col("geoid").str.starts_with(code) for code in codes)
    return tables.tracts().filter(wanted).with_columns(**BLANK)


def own(points):
    rows = [(f"z{at}", float(lon), float(lat)) for at, (lon, lat) in enumerate(points)]
    return pl.DataFrame(rows, ["geoid", "lon", "lat"], orient="row").with_columns(**BLANK)


def drawn(zones):
    found = with_outlines(zones)
    return shapely.from_wkb(found["drawn_wkb"].to_numpy()), found["land_km2"].to_numpy()


def test_a_tract_has_the_same_outline_in_every_market():
    alone, with_omaha = drawn(tracts("19155")), drawn(tracts("19155", "31055"))
    count = len(alone[0])
    assert shapely.equals_exact(alone[0], with_omaha[0][:count], 0).all()
    assert (alone[1] == with_omaha[1][:count]).all()
    assert not shapely.intersects(alone[0], OMAHA).any()
    assert shapely.intersects(with_omaha[0], OMAHA).sum() == 1


def test_outlines_hold_their_points_and_keep_off_the_lake():
    zones = tracts("17031", "26021")
    shapes, _ = drawn(zones)
    assert shapely.is_valid(shapes).all()
    assert shapely.intersects_xy(shapes, zones.select("lon", "lat").to_numpy()).all()
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())
    assert not shapely.intersects_xy(shapes, -87.5, 41.92).any()


def test_land_adds_up_to_each_countys():
    land = tract_land_km2(np.arange(len(tables.tracts())))
    sums = (
        tables.tracts().select(fips=pl.col("geoid").str.head(5), land=land).group_by("fips").sum()
    )
    both = sums.join(tables.counties(), "fips")
    assert len(both) == 3144
    assert both["land"].to_numpy() == pytest.approx(both["land_km2"].to_numpy(), rel=1e-3)
    assert (land[tables.tracts()["pop"].to_numpy() > 0] > 0).all()


@pytest.mark.parametrize("geoid", ["{}", "{}1", "zone {}"])
def test_estimates_are_near_atlantas_true_land_areas(geoid):
    true = pl.read_parquet(BUNDLED / "atlanta/snapshot/zones.parquet").select("geoid", "land_km2")
    zones = true.select("geoid").join(tracts("13"), "geoid", maintain_order="left")
    _, land = drawn(zones.with_columns(geoid=pl.format(geoid, "geoid")))
    assert np.median(abs(land / true["land_km2"].to_numpy() - 1)) < 0.25
    assert land.sum() == pytest.approx(true["land_km2"].sum(), rel=0.03)


@pytest.mark.parametrize(
    "points",
    [
        [(2.35, 48.85)],
        [(2.35, 48.85), (2.36, 48.85)],
        [(2.35, 48.85), (151.2, -33.9)],
        [(10, 50 + step / 100) for step in range(5)],
        [(10 + step / 100, 50 + step / 100) for step in range(5)],
        [(x / 100, y / 100) for x in range(6) for y in range(6)],
        [(179.999, -16.8), (-179.999, -16.8), (179.98, -16.81)],
        [(15.6, 78.2), (15.7, 78.21), (0, 89.5)],
        [(2.35, 48.85), (2.35, 48.85), (2.3500001, 48.85), (2.4, 48.9)],
    ],
)
def test_any_points_get_outlines_that_hold_them(points):
    shapes, land = drawn(own(points))
    assert shapely.is_valid(shapes).all()
    assert shapely.intersects_xy(shapes, np.array(points, float)).all()
    assert ((land > 0) & (land < 2500)).all()
    assert shapely.box(-180, -90, 180, 90).covers(shapes).all()
    # No land is counted twice, even where zones share a point.
    assert land.sum() == pytest.approx(areas_km2(shapely.union_all(shapes)), rel=0.01)


def test_what_a_file_states_is_kept():
    square = "POLYGON ((10 0, 10.1 0, 10.1 0.1, 10 0.1, 10 0))"
    zones = own([(10.05, 0.05), (10.2, 0.05), (10.3, 0.05)]).with_columns(
        wkt=pl.Series([square, None, "POINT (10.3 0.05)"]), land_km2=pl.Series([None, 7.0, None])
    )
    found = with_outlines(zones)
    assert found["drawn_wkb"].is_not_null().to_list() == [False, True, True]
    assert found["land_estimated"].to_list() == [True, False, True]
    assert found["land_km2"][:2].to_list() == pytest.approx([123.6, 7], abs=0.1)


def test_an_id_that_only_looks_like_a_tracts_is_drawn_where_it_is():
    shapes, _ = drawn(own([(2.35, 48.85)]).with_columns(geoid=pl.lit("19155030100")))
    assert shapely.intersects_xy(shapes[0], 2.35, 48.85)
