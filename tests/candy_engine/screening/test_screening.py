"""Screening's rules, on small made-up worlds."""

import h3
import numpy as np
import pyarrow as pa
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from candy_engine import limits
from candy_engine.screening.agreement import Consensus
from candy_engine.screening.allocation import allocate
from candy_engine.screening.cells import Cells
from candy_engine.screening.hot_spots import gi_star
from candy_engine.screening.overlay import rescaled
from candy_engine.screening.ranking import auc, precision
from candy_engine.screening.screen import Screen
from candy_engine.screening.study import Criterion, Study
from candy_engine.screening.validation import CrossValidation, Fold

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
NO_BLOCKS = pa.table(
    {name: pa.array([], "string") for name in ("block", "geoid")} | {"lon": [], "lat": []}
)


def zones(shapes, **columns):
    x, y = shapely.get_coordinates(shapely.centroid(shapes)).T
    text = pa.nulls(len(shapes), pa.string())
    ids = [f"z{n}" for n in range(len(shapes))]
    own = {"geoid": ids, "place": text, "county": text, "lon": x, "lat": y}
    return pa.table(own | {"geometry": shapely.to_wkb(shapes).tolist()} | columns)


def blocks(*rows):
    return pa.Table.from_pylist(
        [dict(zip(("geoid", "lon", "lat", "pop", "land_km2"), row, strict=True)) for row in rows]
    )


def by_cell(table, column):
    return dict(zip(table["h3"].to_pylist(), table[column].to_pylist(), strict=True))


@quick
@given(st.integers(0, 2**32), st.integers(5, 8), st.sampled_from([(-95, 30), (151, -34), (10, 69)]))
def test_allocation_conserves_people_whatever_the_zones_and_blocks(seed, resolution, corner):
    random = np.random.default_rng(seed)
    spots = corner + random.uniform(0, 0.1, (6, 2))
    shapes = shapely.points(spots)
    shapes[:4] = shapely.buffer(shapes[:4], random.uniform(0.001, 0.03, 4), quad_segs=2)
    pop = random.integers(0, 9000, 6).astype(float)
    # z0's blocks have people and z1's have none. The last is of a zone that is not here.
    some = blocks(
        *(("z0", *(spots[0] + random.normal(0, 0.01, 2)), people, 0.2) for people in (5, 0, 70)),
        ("z1", *spots[1], 0, 0.1),
        ("elsewhere", 0.0, 0.0, 99, 1.0),
    )
    for given_blocks in (some, NO_BLOCKS):
        cells = allocate(zones(shapes, pop=pop, households=pop / 3), given_blocks, resolution)
        assert np.nansum(cells["pop"].to_numpy()) == pytest.approx(pop.sum())
        assert np.nansum(cells["households"].to_numpy()) == pytest.approx(pop.sum() / 3)
        assert len(set(cells["h3"].to_pylist())) == cells.num_rows


def test_blocks_put_people_where_they_live_and_area_spreads_them():
    tract = zones([shapely.box(-95.5, 29.7, -95.3, 29.8)], pop=[1000.0])
    west, east = (h3.latlng_to_cell(29.75, lon, 7) for lon in (-95.47, -95.33))
    cells = allocate(
        tract, blocks(("z0", -95.47, 29.75, 30, 2.0), ("z0", -95.33, 29.75, 10, 1.0)), 7
    )
    assert {cell: pop for cell, pop in by_cell(cells, "pop").items() if pop} == {
        west: 750,
        east: 250,
    }
    assert by_cell(cells, "pop_density_km2")[west] == 375
    assert set(cells["allocated_by"].to_pylist()) == {"blocks"}

    spread = allocate(tract, NO_BLOCKS, 7)
    tract_km2 = 0.2 * 0.1 * 111.195**2 * np.cos(np.radians(29.75))
    assert by_cell(spread, "pop")[west] == pytest.approx(
        1000 * h3.cell_area(west) / tract_km2, 0.01
    )
    assert set(spread["allocated_by"].to_pylist()) == {"area"}


def test_income_is_weighted_by_people_and_an_unknown_one_is_passed_over():
    points = [shapely.Point(-95.4, 29.75)] * 3
    table = zones(points, pop=[100.0, 300.0, 600.0], median_income=[40_000.0, 80_000.0, None])
    assert allocate(table, NO_BLOCKS, 7)["med_hh_income"].to_pylist() == [70_000]


def test_a_market_too_large_for_its_resolution_gets_coarser_cells(monkeypatch):
    monkeypatch.setattr(limits, "HEXES", 60)
    cells = allocate(zones([shapely.box(-95.5, 29.7, -95.3, 29.9)], pop=[1000.0]), NO_BLOCKS, 8)
    assert cells.num_rows <= 60
    assert h3.get_resolution(cells["h3"][0].as_py()) == 6


@quick
@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=30))
def test_auc_counts_ties_as_half(pairs):
    scores, positive = (
        np.array(column) for column in zip((2, True), (2, False), *pairs, strict=True)
    )
    assert auc(scores.astype(float), positive) == pytest.approx(roc_auc_score(positive, scores))


def test_precision_draws_fairly_among_ties():
    scores, positive = np.array([9.0, 5, 5, 5, 5]), np.array([1, 1, 0, 0, 0], bool)
    assert precision(scores, positive, 3) == pytest.approx((1 + 2 / 4) / 3)
    assert precision(scores, positive, 10) == 2 / 5


def test_rescaling_is_clipped_at_the_percentiles_and_unknown_scores_lowest():
    values = np.append(np.arange(101.0), np.nan)
    picked = [0, 5, 50, 95, 100, 101]
    assert rescaled(values, Criterion(1, "high", False))[picked].tolist() == [1, 1, 5.5, 10, 10, 1]
    assert rescaled(values, Criterion(1, "low", False))[picked].tolist() == [10, 10, 5.5, 1, 1, 1]


@pytest.mark.parametrize(
    ("leads", "positives", "verdict"),
    [
        ([0.03, 0.02, 0.04], 50, "better"),
        ([0.10, -0.08, 0.04], 50, "no_better"),
        ([0, 0, 0], 50, "no_better"),
        ([-0.03, -0.02, -0.04], 50, "worse"),
        ([0.03, 0.02, 0.04], 49, "too_few_shops"),
        ([0.03, 0.02], 500, "too_few_shops"),
    ],
)
def test_a_win_needs_a_lead_beyond_its_standard_error(leads, positives, verdict):
    own = [Fold(n, 0.7 + lead, 0, 0) for n, lead in enumerate(leads)]
    trial = CrossValidation.of(own, [Fold(n, 0.7, 0, 0) for n in range(len(leads))], positives)
    assert trial.verdict == verdict
    assert trial.standard_error == pytest.approx(np.std(leads, ddof=1) / len(leads) ** 0.5)


def town(**columns):
    names = sorted(h3.grid_disk(h3.latlng_to_cell(41.5, -93.7, 7), 10))
    random = np.random.default_rng(0)
    made = {name: make(random, len(names)) for name, make in columns.items()}
    return pa.table({"h3": names, "pop": random.uniform(600, 9000, len(names))} | made)


def test_learned_uses_jobs_where_there_are_any_and_then_wins():
    table = town(jobs=lambda random, count: random.lognormal(6, 1, count))
    shops = (table["jobs"].to_numpy() > 600).astype(float)
    for name in ("n_shops", "n_indep"):
        table = table.append_column(name, [shops])
    screen = Screen(Cells(table), Study())
    assert screen.cross_validate("learned").verdict == "better"
    assert screen.cross_validate("open").verdict != "better"
    parts = screen.scores("learned").parts
    assert max(parts, key=lambda name: parts[name].std()) == "jobs"


def test_a_level_field_has_no_hot_spots():
    cells = Cells(town())
    spots = gi_star(np.full(len(cells), 0.1), cells.disk(1))
    assert not spots.z.any()
    assert not spots.significant.any()


def test_agreement_orders_by_votes_and_then_by_standing():
    poll = Consensus.of([np.array([4.0, 3, 2, 1]), np.array([1.0, 4, 3, 2])], top_percent=50)
    assert poll.votes.tolist() == [1, 2, 1, 0]
    assert poll.order.tolist() == [1, 0, 2, 3]
    mostly_screened_out = Consensus.of([np.array([1.0, 1, 1, 7])], top_percent=50)
    assert mostly_screened_out.votes.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("resolution", [5, 7, 9])
def test_a_drawn_zones_people_gather_at_its_point(resolution):
    tract = zones([shapely.box(-95.5, 29.7, -95.3, 29.8)], pop=[1000.0], outline_drawn=[True])
    cells = allocate(tract, NO_BLOCKS, resolution)
    near = h3.grid_disk(h3.latlng_to_cell(29.75, -95.4, resolution), {5: 0, 7: 1, 9: 6}[resolution])
    pop, land = by_cell(cells, "pop"), by_cell(cells, "land_km2")
    evenly = sum(land[cell] for cell in near) / sum(land.values())
    assert sum(pop[cell] for cell in near) == pytest.approx(550 + 450 * evenly, rel=0.01)
    assert sum(pop.values()) == pytest.approx(1000)
    assert set(cells["allocated_by"].to_pylist()) == {"point"}


def test_towns_do_not_tie_at_the_top_where_most_cells_are_countryside():
    names = sorted(h3.grid_disk(h3.latlng_to_cell(42, -93.6, 7), 12))
    pop = np.concatenate([np.linspace(5, 50, len(names) - 15), np.linspace(1000, 8000, 15)])
    cells = Cells(pa.table({"h3": names, "pop": pop, "n_indep": 0 * pop}))
    scores = Screen(cells, Study()).scores("overlay").values
    assert (np.diff(scores[-15:]) > 0).all()
    assert (scores[:-15] == 1).all()


def test_the_floors_rise_only_where_the_resolution_gave_way():
    assert Study().floors(7) == Study(resolution=5).floors(5) == (500, 1)
    assert Study().floors(5) == (3500, 7)
