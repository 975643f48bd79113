"""Which first sales are openings, and what those did to the stores near them."""

import numpy as np
import pytest

from candy_engine.forecasting.openings.chain import Opening, PastChain
from candy_engine.forecasting.openings.impacts import Impacts
from candy_engine.model.scenario import Store
from tests.support.histories import history_of, ramp, weekly_sales
from tests.support.openings import growing_chain

WEEKS, WEEK, NEW, NEAR = 208, 104, 20, 0
YEARLY = 520_000


def towns(km=1.0, loss=0.2, *, edit=None, others=(), **more):
    """Twenty stores 50 km apart. In `WEEK` one opens `km` from the first, which has the `loss`.

    `others` are further stores, each as its km from the first and its week of opening.
    """
    added = [(km, WEEK), *others]
    north = [50.0 * n for n in range(NEW)] + [away for away, _ in added]
    opened = [-999] * NEW + [week for _, week in added]
    yearly = np.full((len(north), WEEKS), float(YEARLY))
    yearly[NEAR, WEEK:] *= 1 - loss
    sales = weekly_sales(yearly, WEEKS, opened=opened, growth=0.08, store_cv=0.05)
    stores = [Store(id=str(n), lon=-93, lat=30 + y / 111.2) for n, y in enumerate(north)]
    if edit:
        edit(sales, stores)
    return PastChain(history_of(sales, **more), tuple(stores))


def measured(chain, row=NEW):
    return Impacts(chain).of(next(one for one in chain.openings if one.row == row))


def loss_of(impact, row=NEAR):
    return -np.expm1(impact.neighbours.change[impact.neighbours.rows == row].item())


def test_a_loss_is_told_from_the_season_and_the_trend():
    chain = towns()
    assert chain.openings == [Opening(NEW, WEEK, 52, 52, None)]
    impact = measured(chain)
    assert loss_of(impact) == pytest.approx(0.2, abs=0.02)
    assert (impact.controls.tolist(), impact.clean) == (list(range(1, NEW)), True)


def test_a_gap_in_the_busiest_weeks_is_no_loss():
    def edit(sales, _):
        sales[NEAR, WEEK + 40 : WEEK + 52] = np.nan

    assert loss_of(measured(towns(loss=0, edit=edit))) == pytest.approx(0, abs=0.02)


def test_one_odd_control_moves_neither_the_loss_nor_its_error():
    def edit(sales, _):
        sales[7, WEEK:] *= 3

    odd, usual = measured(towns(edit=edit)), measured(towns())
    assert loss_of(odd) == pytest.approx(loss_of(usual), abs=0.005)
    assert odd.neighbours.standard_error < 1.5 * usual.neighbours.standard_error


def test_a_store_near_another_opening_or_a_closing_is_no_control():
    def edit(sales, _):
        sales[22, WEEK + 10 :] = np.nan

    impact = measured(towns(others=[(151, WEEK + 5), (252, -999)], edit=edit))
    assert set(range(1, NEW)) - set(impact.controls.tolist()) == {3, 5}
    assert not {21, 22} & set(impact.controls.tolist())


def test_a_neighbour_of_two_openings_is_marked():
    assert not measured(towns(others=[(-1, WEEK + 60)])).neighbours.overlapped.any()
    assert measured(towns(others=[(-1, WEEK + 8)])).neighbours.overlapped.all()


def test_a_young_neighbours_ramp_is_no_gain():
    far = [(50 * n + 25, 20 + 4 * n) for n in range(8, 14)]
    impact = measured(towns(others=[(-1, WEEK - 52), *far]))
    assert impact.neighbours.young.tolist() == [False, True]
    assert loss_of(impact, 21) == pytest.approx(0, abs=0.06)  # it grew by a third


@pytest.mark.parametrize(
    ("km", "last_week", "moved"),
    [(0, WEEK - 1, True), (3, WEEK + 4, True), (9, WEEK - 1, False), (0, WEEK + 40, False)],
)
def test_a_store_that_begins_where_one_just_stopped_has_moved(km, last_week, moved):
    def edit(sales, _):
        sales[NEAR, last_week + 1 :] = np.nan

    (opening,) = towns(km, edit=edit).openings
    assert opening.replaces == (NEAR if moved else None)
    assert opening.can_be_measured != moved


def test_an_old_number_with_no_point_is_known_by_its_sales():
    def renumbered(sales, stores):
        sales[NEW, WEEK:], stores[NEAR] = sales[NEAR, WEEK:], None
        sales[NEAR, WEEK:] = np.nan

    assert towns(loss=0, edit=renumbered).openings[0].replaces == NEAR


def test_an_old_shop_with_a_new_licence_did_not_open():
    stated = np.append(np.full(NEW, np.nan), -300)
    assert not towns(stated_opening=stated).openings


def test_the_stores_file_shows_an_opening_that_has_no_sales():
    def edit(sales, _):
        sales[NEW] = np.nan

    chain = towns(edit=edit, stated_opening=np.append(np.full(NEW, np.nan), WEEK))
    assert loss_of(measured(chain)) == pytest.approx(0.2, abs=0.02)
    assert Impacts(chain).first_year(chain.openings[0]) is None


def test_a_first_year_leaves_out_the_opening_stock_and_fills_its_gaps():
    def edit(sales, _):
        sales[NEW, WEEK] += 100_000
        sales[NEW, WEEK + 30 : WEEK + 36] = np.nan

    plain, stocked = (Impacts(c).first_year(c.openings[0]) for c in (towns(), towns(edit=edit)))
    assert plain.sales == pytest.approx(towns().history.sales[NEW, WEEK : WEEK + 52].sum())
    assert plain.sales == pytest.approx(YEARLY * ramp(np.arange(52)).mean() * 1.08**2.5, rel=0.1)
    assert (plain.weeks, plain.opening_stock, stocked.weeks) == (52, pytest.approx(0), 46)
    assert stocked.sales == pytest.approx(plain.sales, rel=0.02)
    assert stocked.opening_stock == pytest.approx(100_000, rel=0.08)


def test_nothing_is_measured_without_controls():
    def edit(sales, _):
        sales[3:NEW] = np.nan

    assert measured(towns(edit=edit)) is None


def test_where_nothing_happened_the_range_holds_no_change_four_times_in_five():
    inside = []
    for seed in range(6):
        impacts = Impacts(growing_chain(openings=1, drift=0.08, seed=seed).past())
        for row in range(1, 12):
            near = impacts.of(Opening(row, 156, 52, 52, None)).neighbours
            inside += (abs(near.change) < 1.2816 * near.standard_error).tolist()
    assert 0.72 <= np.mean(inside) <= 0.9
