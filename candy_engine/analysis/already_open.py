"""Which of a list of sites are open already, in a scenario or as stores of ours.

Different brokers' lists reuse ids such as 1, 2 and 3, and suites in one building share a point, so
neither an id nor a point is enough to match two records.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.trade import Trade
from candy_engine.model.travel import haversine_km

SAME_POINT_KM = 0.015  # coordinates typed to four decimals
_SAME_PREMISES_KM = 0.15  # two geocoders' points for one address
_NUDGE_KM = 1.0

_Pairs = list[tuple[int, int]]


def label_of(site: Store, row: int) -> str:
    """A site with no id goes by its place in the list."""
    return site.id or f"site-{row + 1}"


def open_sites(outcome: Outcome, sites: Sequence[Store]) -> dict[int, int]:
    """For each row of `sites` that is open, its row of `outcome.stores`."""
    found = _one_to_one(_matching_stores(sites, outcome.stores[: outcome.first_added]))
    same = same_sites(sites, outcome.scenario.add, outcome.market.trade)
    return found | {site: outcome.first_added + store for site, store in same.items()}


def same_sites(sites: Sequence[Store], added: Sequence[Store], trade: Trade) -> dict[int, int]:
    """For each row of `sites` that is among a scenario's `added` stores, its row there.

    It has the same id, wherever it was moved. Where either has no id, it has the same point and
    format, and no other name.
    """
    rows = {store.id: row for row, store in enumerate(added) if store.id}
    by_id = [
        (at, rows[label])
        for at, site in enumerate(sites)
        if (label := label_of(site, at)) in rows and not _unrelated(site, added[rows[label]])
    ]

    def alike(site: Store, store: Store) -> bool:
        return (
            not (site.id and store.id)
            and trade.format_index(site.type) == trade.format_index(store.type)
            and (_named_alike(site, store) or not (site.name and store.name))
        )

    near = _near(sites, added, SAME_POINT_KM)
    by_place = [(at, row) for at, row in near if alike(sites[at], added[row])]
    # Among suites at one point, match by name first and then by size.
    by_place.sort(
        key=lambda pair: (
            not _named_alike(sites[pair[0]], added[pair[1]]),
            sites[pair[0]].size != added[pair[1]].size,
            sites[pair[0]].id,
        )
    )
    return _one_to_one(by_id + by_place)


def _matching_stores(sites: Sequence[Store], stores: Sequence[Store]) -> _Pairs:
    """A site that has opened may keep only its id, its name or its address in the stores' file."""
    addresses = Counter(_plain(site.address) for site in sites)

    def same_id(site: Store, store: Store) -> bool:
        return site.id == store.id

    def same_address(site: Store, store: Store) -> bool:
        address = _plain(site.address)
        return bool(address) and address == _plain(store.address) and addresses[address] == 1

    near = _near(sites, stores, _SAME_PREMISES_KM)
    return [
        (site, store)
        for same in (same_id, _named_alike, same_address)
        for site, store in near
        if same(sites[site], stores[store])
    ]


def _unrelated(site: Store, store: Store) -> bool:
    """Whether two records only share an id: their names differ, and they lie far apart."""
    if not (site.name and store.name) or _named_alike(site, store):
        return False
    return not _near([site], [store], _NUDGE_KM)


def _named_alike(site: Store, store: Store) -> bool:
    """Results call a site with no name by its address or its id."""
    name = _plain(store.name)
    return bool(name) and name in map(_plain, (site.name, site.address, site.id))


def _plain(text: str | None) -> str:
    return "".join(filter(str.isalnum, (text or "").casefold()))


def _near(sites: Sequence[Store], stores: Sequence[Store], km: float) -> _Pairs:
    """The rows of each site and store that lie within `km` of each other."""
    lon, lat = np.array([site.lon for site in sites]), np.array([site.lat for site in sites])
    order = np.argsort(lat, kind="stable")
    northward, pairs = lat[order], []
    for row, store in enumerate(stores):
        # A degree of latitude is over 111 km.
        low, high = np.searchsorted(northward, [store.lat - km / 111, store.lat + km / 111])
        band = order[low:high]
        close = band[haversine_km(lon[band], lat[band], store.lon, store.lat) <= km]
        pairs += [(at, row) for at in close.tolist()]
    return pairs


def _one_to_one(pairs: _Pairs) -> dict[int, int]:
    """Match each site and each store at most once. An earlier pair wins over a later one."""
    found: dict[int, int] = {}
    taken: set[int] = set()
    for site, store in pairs:
        if site not in found and store not in taken:
            found[site] = store
            taken.add(store)
    return found
