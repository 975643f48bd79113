import pyarrow as pa
import pytest

from candy_engine import (
    Assumptions,
    Format,
    InputError,
    Market,
    Simulation,
    Trade,
    forecast,
    run_market,
)


def two_towns(capacity=(150.0, 130.0), season=(1,) * 52):
    """Each center's one store needs $100 a week."""
    trade = Trade(
        category="plain", formats={"shop": Format(cost=1, carries=("plain",))}, season=season
    )
    towns = {"id": ["a", "b"], "lon": [-90, -89], "lat": [40, 40]}
    tables = {"stores": pa.table(towns)}
    if capacity:
        caps = {"dc": ["a", "b"], "category": ["plain"] * 2, "weekly_capacity": capacity}
        tables |= {"centers": pa.table(towns), "capacity": pa.table(caps)}
    zones = pa.table(towns | {"geoid": ["a", "b"], "demand": [5200, 5200]})
    return run_market(Market(trade, zones, **tables), Assumptions(outside_option=0))


def test_a_down_centers_volume_moves_into_the_others_spare_capacity():
    found = forecast(two_towns(), Simulation(weeks=1, runs=20_000, outage_probability=0.5))
    assert found.weeks["peak"].to_pylist() == [150, 130]
    # Equally likely: both up, a down (b takes 30 of 100), b down (a takes 50), both down.
    assert found.lost_to_outages == pytest.approx((70 + 50 + 200) / 4, abs=4 * found.standard_error)
    assert found.lost_to_peaks == 0
    assert found.outage_share == pytest.approx(0.75, abs=0.02)


def test_need_above_a_centers_own_capacity_is_lost_and_not_rerouted():
    found = forecast(two_towns((60.0, 500.0)), Simulation(weeks=10, outage_probability=0))
    assert (found.lost_to_peaks, found.lost_to_outages) == pytest.approx((400, 0))
    assert found.categories["ordered"].to_pylist() == pytest.approx([600, 1000])


def test_weeks_wrap_after_52_and_follow_the_season():
    season = (3, *[1] * 50, 51)
    found = forecast(
        two_towns(None, season), Simulation(weeks=3, start_week=52, outage_probability=1)
    )
    assert found.weeks["week"].to_pylist() == [52, 1, 2]
    assert found.weeks["mean"].to_pylist() == pytest.approx([5100, 300, 100])
    assert found.weeks["dc"].to_pylist() == [None] * 3
    assert found.expected_lost == 0


def test_quantiles_come_only_with_demand_noise_which_has_mean_one():
    assert forecast(two_towns(None)).weeks["p10"].null_count == 26
    noisy = forecast(two_towns(None), Simulation(weeks=1, runs=50_000, demand_cv=0.3))
    (week,) = noisy.weeks.to_pylist()
    assert week["mean"] == pytest.approx(200, rel=0.01)
    assert (week["p10"], week["p90"]) == pytest.approx((131.5, 279.1), rel=0.01)


def test_the_seed_decides_the_runs():
    one, again, other = (forecast(two_towns(), Simulation(seed=seed)) for seed in (1, 1, 2))
    assert one == again != other


def test_an_oversized_simulation_is_refused():
    with pytest.raises(InputError, match="the limit is 50,000,000"):
        forecast(two_towns(), Simulation(runs=100_000, weeks=520))
