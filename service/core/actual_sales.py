"""What our stores really sold, beside what the model gives them."""

from collections.abc import Iterator

from candy_engine.fitting.calibration import FEWEST_STORES
from candy_engine.model.outcome import Outcome, run_market
from candy_engine.wording import joined
from service.core.caching import cached_per_build
from service.core.edge import past_the_buffer, with_reach_missing
from service.core.formatting import counted, short_dollars
from service.core.results import Note, RatedStore, Unfitted, Unit
from service.core.saved_fit.notes import REFIT
from service.core.saved_fit.record import known_sales
from service.core.saved_fit.reliability import SalesIndex, reliability_of
from warehouse.build.published import Build


@cached_per_build
def track_records(build: Build) -> dict[str, dict[str, float]]:
    """By id, each store's actual sales, the fit's prediction and the gap, where they are known."""
    market, sales = build.market, known_sales(build)
    records = {id_: {"actual_sales": sold} for id_, sold in sales.items()}
    if market.anchors:
        for store, blind in zip(market.stores, market.anchors.blind.tolist(), strict=True):
            record = records.setdefault(store.id, {})
            record["predicted_sales"] = blind
            if store.id in sales and blind > 0:
                record["performance_gap"] = sales[store.id] / blind - 1
    return records


def unit_of(build: Build, outcome: Outcome | None) -> Unit:
    """Today's stores sell what they sold, so a weak fit withholds dollars only from a change."""
    if outcome is None:
        return "dollars"
    own = outcome.assumptions == build.market.trade.assumptions
    unchanged = own and not any(vars(outcome.scenario).values())
    return "dollars" if unchanged else reliability_of(build).unit


def our_stores(build: Build, outcome: Outcome) -> list[RatedStore]:
    """The open stores. An added one has no actual sales, even under the id of one that closed."""
    rows, records = outcome.store_table().to_pylist(), track_records(build)
    for row in rows[: outcome.first_added]:
        row |= records.get(row["id"], {})
    if unit_of(build, outcome) == "index":
        index = SalesIndex(outcome)
        rows = [row | {"index": index.of(row["revenue"])} for row in rows]
    return [RatedStore(**row) for row in with_reach_missing(build, outcome, rows)]


def unfitted_of(build: Build, outcome: Outcome | None = None) -> Unfitted | None:
    """None unless sales are loaded and no fit is saved. It takes the outcome's assumptions."""
    loaded = len(build.tables["stores"]["sales"].drop_null())
    if build.settings.calibration or not loaded or not build.can_plan:
        return None
    if outcome is None or outcome.assumptions == build.market.trade.assumptions:
        return _as_it_stands(build)
    return _totals(build, run_market(build.market, outcome.assumptions))


def unfitted_caveats(unfitted: Unfitted | None) -> Iterator[Note]:
    if not unfitted:
        return
    said = ["Modelled dollars are unfitted: they do not use our stores' sales."]
    if unfitted.stores:
        said.append(
            f"Our {counted(unfitted.stores, 'store')} with a full year of sales sold"
            f" {short_dollars(unfitted.sold)}, where the unfitted model gives"
            f" {short_dollars(unfitted.modelled)}."
        )
    if unfitted.stores >= FEWEST_STORES:
        said.append("Fit it" + REFIT)
    else:
        said.append(f"Once {FEWEST_STORES} stores have a full year of sales, fit it" + REFIT)
    yield Note("unfitted_sales", joined(" ", said))


@cached_per_build
def _as_it_stands(build: Build) -> Unfitted:
    return _totals(build, run_market(build.market))


def _totals(build: Build, chain: Outcome) -> Unfitted:
    far = past_the_buffer(build, chain)
    sales = {id_: sold for id_, sold in known_sales(build).items() if id_ not in far}
    modelled = chain.revenue[[store.id in sales for store in chain.stores]].sum()
    return Unfitted(stores=len(sales), sold=sum(sales.values()), modelled=modelled)
