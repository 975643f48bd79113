import numpy as np
import pyarrow as pa
import pytest

from candy_engine import Format, InputError, run_market
from candy_engine.fitting import accuracy
from candy_engine.fitting.calibration import calibrate
from candy_engine.fitting.customers import Customers
from candy_engine.fitting.priors import PRIORS
from tests.support.chains import NESTED, TRUTH, by_id, flows, huff, town, town_market

REACH = ["max_km"]  # held, so that there is one to try
ALL_BUT_SPEND = [*REACH, *PRIORS]


def fit(market, sales, hold=REACH, **more):
    return calibrate(run_market(market), by_id(sales), hold, **more)


def error_of(found):
    return accuracy.median_error(found.held_out, found.actual)


def noise(count, sd=0.05):
    return np.random.default_rng(9).lognormal(0, sd, count)


@pytest.mark.parametrize(
    ("shape", "stores", "reach"),
    [(TRUTH | {"substitution": 0, "zone_spread": 0}, 60, 12), (NESTED, 60, 8)],
)
def test_sales_without_noise_give_back_the_parameters(shape, stores, reach):
    truth = shape | {"beta": PRIORS["beta"].centre * 1.25}
    *places, sales = town(stores, 0, seed=2, truth=truth)
    start = truth | {"beta": 1, "alpha": 1, "max_km": reach, "outside_option": 1, "weight": 3}
    hold = ["substitution", "zone_spread", *REACH * (reach == truth["max_km"])]
    found = fit(town_market(*places, start), sales, hold)
    assert found.values["max_km"] == 12
    # The priors still pull a little, as the fit never believes that sales have no noise.
    for name, value in {"beta": truth["beta"], "alpha": 0.7, "base_spend": 300}.items():
        assert found.values[name] == pytest.approx(value, rel=0.02), name
        assert found.basis[name] == "sales"
    assert found.values["competitor_weight"] == pytest.approx(1, rel=0.1)
    assert found.values["outside_option"] == pytest.approx(0.08, rel=0.2)
    assert error_of(found) < 0.005


def test_a_stores_own_sales_have_no_part_in_its_prediction():
    *places, sales = town(12, 0.1, seed=3)
    columns = {"stores": {"attributes": [{"parking": n} for n in range(12)]}}
    market = town_market(*places, columns=columns)
    before = fit(market, sales, (), attributes=["parking"])
    sales[5] *= 4
    after = fit(market, sales, (), attributes=["parking"])
    for one, other in zip(
        (before.held_out, *before.baselines), (after.held_out, *after.baselines), strict=True
    ):
        assert one[5] == other[5]
    assert after.held_out[6] != before.held_out[6]


def test_what_the_data_cannot_tell_is_held():
    zones, ours, rivals, sales = town(8, 0.05, seed=4)
    ours[:, 2] = 1
    found = fit(town_market(zones, ours, rivals[:0]), sales, ["beta", "max_km"])
    assert found.held == {
        "alpha": "same_sizes",
        "competitor_weight": "no_competitors",
        "income_elasticity": "no_incomes",
        "worker_weight": "no_jobs",
        "beta": "asked",
        "max_km": "asked",
    }
    assert [found.values[name] for name in found.held] == [1, 1, 0.4, 0, 2, 8]


def test_three_stores_rest_on_the_priors_and_two_are_refused():
    *places, sales = town(3, 0.05, seed=5, truth=NESTED)
    found = fit(town_market(*places), sales, ())
    for name in ("beta", "substitution", "zone_spread"):
        assert found.basis[name] == "prior"
        assert found.values[name] == pytest.approx(PRIORS[name].centre, rel=0.15)
    assert (found.folds, error_of(found) < 0.4) == (3, True)
    with pytest.raises(InputError, match="at least 3 stores"):
        fit(town_market(*places), sales[:2])


def test_stores_at_one_point_are_told_apart_by_their_sizes():
    zones, ours, rivals, _ = town(8, 0, seed=6)
    ours[:, :2] = ours[0, :2]
    sales = huff(zones, zones[:, 2] * 300, ours, rivals, NESTED)
    found = fit(town_market(zones, ours, rivals, NESTED | {"alpha": 1}), sales)
    assert found.values["alpha"] == pytest.approx(0.7, abs=0.05)
    assert error_of(found) < 0.05
    assert not found.learned.regions


def test_sales_that_ignore_distance_and_rivals_do_not_take_the_fit_with_them():
    zones, ours, rivals, _ = town(40, 0, seed=7)
    found = fit(town_market(zones, ours, rivals), 1e6 * noise(40, 0.02), ())
    for name in ("beta", "competitor_weight"):
        assert found.values[name] >= PRIORS[name].low > 0
    assert found.values["substitution"] == PRIORS["substitution"].centre
    assert found.basis["substitution"] == "prior"


def test_zones_with_their_own_demand_have_it_scaled():
    zones, ours, rivals, _ = town(12, 0, seed=8)
    demand = np.random.default_rng(0).uniform(1e5, 9e5, len(zones))
    market = town_market(zones, ours, rivals, NESTED, columns={"zones": {"demand": demand}})
    found = fit(market, huff(zones, demand * 2.5, ours, rivals, NESTED), ALL_BUT_SPEND)
    assert found.spend_names == ["demand_scale"]
    assert found.values["demand_scale"] == pytest.approx(2.5, rel=1e-3)
    assert found.values["base_spend"] == 300


@pytest.mark.parametrize("weight", [0, 0.5])
def test_workers_count_only_where_sales_show_it(weight):
    zones, ours, rivals, _ = town(40, 0, seed=9)
    jobs = np.random.default_rng(0).lognormal(6.5, 1.5, len(zones))
    sales = huff(zones, (zones[:, 2] + weight * jobs) * 300, ours, rivals, NESTED) * noise(40)
    found = fit(town_market(zones, ours, rivals, NESTED, columns={"zones": {"jobs": jobs}}), sales)
    assert found.values["worker_weight"] == pytest.approx(weight, abs=0.12)


def test_attributes_and_formats_give_back_their_effects_and_noise_is_dropped():
    (zones, ours, rivals, _), rng = town(80, 0, seed=10), np.random.default_rng(1)
    parking, drive, kiosk = rng.uniform(20, 80, 80), rng.random(80) < 0.5, rng.random(80) < 0.3
    setting = rng.choice(["Mall", "Street", "Strip"], 80)
    parking[:8] = np.nan
    log_pull = 0.01 * np.nan_to_num(parking - 50) + 0.3 * drive - 0.4 * (setting == "Mall")
    sales = huff(
        zones, zones[:, 2] * 300, ours, rivals, NESTED, appeal=np.exp(log_pull - 0.5 * kiosk)
    )
    given = [
        {"parking": spaces, "drive": "yes" if has else "no", "setting": where}
        | {f"noise_{n}": rng.normal() for n in range(6)}
        for spaces, has, where in zip(parking, drive, setting, strict=True)
    ]
    market = town_market(
        *(zones, ours, rivals, NESTED),
        columns={"stores": {"attributes": given, "type": np.where(kiosk, "kiosk", "store")}},
        formats=dict.fromkeys(("store", "kiosk"), Format(cost=1, carries=("goods",))),
    )
    found = fit(market, sales * noise(80), attributes=list(given[0]))
    effect = {term.level or term.column: term.effect for term in found.learned.terms}
    assert effect["parking"] == pytest.approx(0.01, rel=0.15)
    assert effect["drive"] == pytest.approx(0.3, rel=0.15)
    assert effect["mall"] - effect["street"] == pytest.approx(-0.4, rel=0.15)
    assert effect["strip"] - effect["street"] == pytest.approx(0, abs=0.05)
    assert effect["kiosk"] - effect["store"] == pytest.approx(-0.5, rel=0.15)
    assert [effect[f"noise_{n}"] for n in range(6)] == [0] * 6
    assert error_of(found) < 0.06


def test_rivals_are_weighed_by_their_brands_and_their_sales():
    (zones, ours, rivals, _), rng = town(80, 0, seed=11), np.random.default_rng(2)
    brand, sold = np.resize(["big", "small"], 20), rng.lognormal(12, 1, 20)
    theirs = np.where(brand == "big", 4, 1) * (sold / np.median(sold)) ** 0.6
    sales = huff(zones, zones[:, 2] * 300, ours, rivals, NESTED, rival_appeal=theirs)
    columns = {"competitors": {"brand": brand, "sales": sold}}
    market = town_market(zones, ours, rivals, NESTED, columns=columns)
    learned = fit(market, sales * noise(80)).learned
    assert learned.brands["big"] / learned.brands["small"] == pytest.approx(4, rel=0.3)
    assert learned.sales_exponent == pytest.approx(0.6, abs=0.15)


@pytest.mark.parametrize(
    ("measure", "by_area", "beta", "substitution"),
    [("visits", False, 0.9, 0.6), ("spend", False, 1.8, 0.1), ("visits", True, 2.1, 0.6)],
)
def test_customers_give_back_beta_and_substitution(measure, by_area, beta, substitution):
    truth = NESTED | {"beta": beta, "substitution": substitution}
    (zones, ours, rivals, sales), rng = town(20, 0.05, 12, truth), np.random.default_rng(3)
    dollars = flows(zones, zones[:, 2] * 300, ours, rivals, truth)
    visits, ids, areas = rng.poisson(1500 * dollars / dollars.sum(axis=0)), [*by_id(zones)], None
    if by_area:  # as by ZIP code: all of an area's customers are put in its first zone
        cells = np.floor(zones[:, :2] / 0.06)
        _, first, area = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        visits = (np.arange(len(zones))[:, None] == first[area.ravel()]) @ visits
        areas = pa.table({"geoid": ids, "area": [f"a{n}" for n in area.ravel()]})
    zone, store = np.nonzero(visits)
    amount = visits[zone, store] * (rng.lognormal(3, 0.2, len(zone)) if measure == "spend" else 1)
    table = pa.table(
        {"store_id": np.take(ids, store), "geoid": np.take(ids, zone), measure: amount}
    )
    market = town_market(zones, ours, rivals)
    found = fit(market, sales, (), customers=Customers(run_market(market), table, areas))
    assert found.values["beta"] == pytest.approx(beta, abs=0.2)
    assert found.values["substitution"] == pytest.approx(substitution, abs=0.1)
    assert {found.basis[name] for name in ("beta", "substitution", "max_km")} == {"customers"}


@pytest.mark.parametrize("stores", [5, 9, 40])
def test_the_range_holds_80_percent_of_new_errors(stores):
    draws = np.random.default_rng(stores).lognormal(0, 0.3, (1500, stores + 1))
    ends = np.array([accuracy.prediction_interval(np.ones(stores), row[1:]) for row in draws])
    held = (ends[:, 0] <= draws[:, 0]) & (draws[:, 0] <= ends[:, 1])
    assert held.mean() == pytest.approx(0.8, abs=0.045)
