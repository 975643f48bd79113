"""Finding our own stores in a list of competitors, where they would compete with themselves."""

from collections import Counter, defaultdict

from warehouse.nearby import nearest
from warehouse.sources.shops import FILLER, Shop, holds

OWN_STORE = "own_store"
_SAME_NAME_METRES = 250  # a roof and the street in front of its car park
_SAME_BUILDING_METRES = 75
_SAME_SPOT_METRES = 20
_STORES_TRIED = 4


def drop_own_stores(shops: list[Shop], stores: list[Shop]) -> None:
    """Mark the shops that are one of our stores. A rival next door has another name, and stays."""
    shops = [shop for shop in shops if not shop.dropped]
    here, there = ([(one.lon, one.lat) for one in some] for some in (shops, stores))
    found = nearest(here, there, _SAME_NAME_METRES, _STORES_TRIED)
    pairs = [(shops[s], stores[t], metres) for s, t, metres in sorted(found, key=lambda p: p[2])]
    if not pairs:
        return
    ours, others = _brands(shops, stores, pairs)
    listed = set()
    for shop, store, _ in pairs:
        is_named_alike = _brand(shop) in ours or (_brand(shop) and holds(store.words, shop.words))
        if not shop.dropped and (is_named_alike or shop.id == store.id):
            shop.dropped, shop.detail = OWN_STORE, store.id
            listed.add(store.id)
    # Weaker signs count once for a store, and never against a name that is another firm's.
    for shop, store, metres in pairs:
        if shop.dropped or store.id in listed or _brand(shop) in others:
            continue
        reach = _SAME_BUILDING_METRES if holds(shop.words, store.words) else _SAME_SPOT_METRES
        if metres <= reach:
            shop.dropped, shop.detail = OWN_STORE, store.id
            listed.add(store.id)


def _brands(
    shops: list[Shop], stores: list[Shop], pairs: list[tuple[Shop, Shop, float]]
) -> tuple[set[str], set[str]]:
    """The brands that are known to be our chain's, and those known to be another firm's.

    Our list may call a store "Midtown" and theirs by the chain's name, which then gives itself
    away: it stands at most of our stores, or most of its branches stand at one.
    """
    stated, branches = _brand_of(stores), Counter(filter(None, map(_brand, shops)))
    beside = defaultdict(set)
    for shop, store, metres in pairs:
        if metres <= _SAME_BUILDING_METRES:
            beside[_brand(shop)].add(store.id)
    at = {brand: len(beside[brand]) for brand in branches}
    ours = {brand for brand in at if at[brand] >= 3 and 2 * at[brand] > len(stores)}
    if stated:
        ours.add(stated)
    else:
        ours |= {brand for brand in at if at[brand] >= 2 and 2 * at[brand] > branches[brand]}
    chains = {brand for brand in at if branches[brand] > 2 * at[brand] + 1}
    return ours, (set(branches) if ours else chains) - ours


def _brand(shop: Shop) -> str:
    """How a name begins, which is what a chain's branches share: "Hy-Vee #3" gives `hyvee`."""
    start = ""
    for word in shop.words.split():
        if word.isalpha() and word not in FILLER and len(start) < 4:
            start += word
    return start


def _brand_of(stores: list[Shop]) -> str | None:
    """The chain's name, if most of our stores' names begin with it."""
    [(brand, times)] = Counter(map(_brand, stores)).most_common(1)
    generic = brand in ("", "branch", "location", "site", "unit")
    return brand if times >= 2 and 2 * times > len(stores) and not generic else None
