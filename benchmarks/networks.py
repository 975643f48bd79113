"""Planning capacity together with stores, against buying the capacity first."""

from collections.abc import Iterator
from itertools import combinations

from benchmarks.markets import atlanta
from benchmarks.measure import Row
from candy_engine import AddedCapacity, Brief, Scenario, find_sites, run_market


def capacity_first() -> Iterator[Row]:
    """Against the best, over every set of options, of buying it and then planning the stores."""
    build, gains = atlanta(), []
    options = [AddedCapacity(**row) for row in build.tables["capacity_options"].to_pylist()]
    today = run_market(build.market)
    for count in range(len(options) + 1):
        for bought in combinations(options, count):
            roomier = run_market(build.market, scenario=Scenario(add_capacity=bought))
            plan = find_sites(roomier, Brief(budget=1e7 - sum(one.cost for one in bought)))
            added = roomier.totals.calendar_revenue - today.totals.calendar_revenue
            gains.append(added + plan.gain)
    gain = find_sites(today, Brief(capacity_options=options)).gain
    against = f"the options first, and the stores after: {max(gains):,.0f}"
    yield Row("$10M with capacity options", f"{gain:,.0f}", against, f"{gain / max(gains):.2%}")
