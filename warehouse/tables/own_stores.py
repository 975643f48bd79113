"""Finding our own stores in a list of competitors, where they would compete with themselves."""

import re
from collections import Counter, defaultdict

from warehouse.national.names import normalize_name
from warehouse.national.nearby import nearest
from warehouse.tables.shops import FILLER, Shop, has_phrase

OWN_STORE = "own_store"
_SAME_NAME_METRES = 250  # a roof, and the street in front of its car park
_SAME_BUILDING_METRES = 75
_SAME_SPOT_METRES = 20
_STORES_TRIED = 4
_NO_BRAND = {*FILLER, "stores", "branch", "location", "site", "unit", "no"}
_BRANCH = re.compile(r"[#/(,|]|\s[-\u2013\d]")  # where "Sunrise - Elm St" stops naming the brand

Pair = tuple[Shop, Shop, float]
"""A listed shop, a store of ours, and the metres between them."""


def drop_own_stores(shops: list[Shop], stores: list[Shop]) -> None:
    """Mark the shops that are one of our stores. A rival next door has another name, and stays."""
    shops = [shop for shop in shops if not shop.dropped]
    here, there = ([(one.lon, one.lat) for one in some] for some in (shops, stores))
    found = nearest(here, there, _SAME_NAME_METRES, _STORES_TRIED)
    pairs = [(shops[s], stores[t], metres) for s, t, metres in sorted(found, key=lambda p: p[2])]
    # Rows that were placed by one ZIP code share a spot, which says nothing of whose they are.
    pairs = [(s, t, _SAME_NAME_METRES if s.rough_location else metres) for s, t, metres in pairs]
    if not pairs:
        return
    brand = _brands(shops, stores, pairs)
    ours, others = _classify_brands(brand, shops, stores, pairs)
    listed = set()
    for shop, store, _ in pairs:
        is_named_alike = brand[shop.name] and has_phrase(store.words, shop.words)
        if not shop.dropped and (is_named_alike or brand[shop.name] in ours):
            shop.dropped, shop.detail = OWN_STORE, store.id
            listed.add(store.id)
    # The spot alone counts once for a store, and never against a name that is another firm's.
    for shop, store, metres in pairs:
        is_free = not shop.dropped and store.id not in listed
        if is_free and metres <= _SAME_SPOT_METRES and brand[shop.name] not in others:
            shop.dropped, shop.detail = OWN_STORE, store.id
            listed.add(store.id)


def _brands(shops: list[Shop], stores: list[Shop], pairs: list[Pair]) -> dict[str | None, str]:
    """What each name shares with its firm's other branches: "Hy-Vee #3 / Ames" gives `hyvee`."""
    names = {one.name for one in (*shops, *stores)}
    words = {name: _first_words(_BRANCH.split(name or "")[0]) for name in names}
    for shop, store, _ in pairs:  # "Sunrise Midtown" beside our "Midtown" is a Sunrise
        if store.words and shop.words.endswith(f" {store.words}"):
            firm = _first_words(shop.words.removesuffix(store.words))
            words[shop.name] = min(words[shop.name], firm, key=len)
    # "Sunrise Bakery" is a Sunrise if any name is just that. "Sweet Dreams" is no Sweet Tooth.
    whole = {some[0] for some in words.values() if len(some) == 1}
    return {
        name: some[0] if some and some[0] in whole else "".join(some)
        for name, some in words.items()
    }


def _first_words(name: str) -> list[str]:
    words = normalize_name(name).split()
    return [word for word in words if word not in _NO_BRAND and word.isalpha() and word[1:]][:2]


def _classify_brands(
    brand: dict[str | None, str], shops: list[Shop], stores: list[Shop], pairs: list[Pair]
) -> tuple[set[str], set[str]]:
    """The brands that are known to be our chain's, and those known to be another firm's.

    Our list may call a store "Midtown" and theirs by the chain's name, which then gives itself
    away: it stands at most of our stores, or most of its branches stand at one.
    """
    named, branches = (Counter(filter(None, (brand[s.name] for s in a))) for a in (stores, shops))
    beside = defaultdict(set)
    for shop, store, metres in pairs:
        if metres <= _SAME_BUILDING_METRES:
            beside[brand[shop.name]].add(store.id)
    at = {name: len(beside[name]) for name in branches}
    stated = {name for name, times in named.items() if times >= 2 and 2 * times >= len(stores)}
    ours = stated or {name for name in at if at[name] >= 2 and 2 * at[name] > branches[name]}
    ours |= {name for name in at if at[name] >= 3 and 2 * at[name] > len(stores)}
    chains = {name for name in at if branches[name] > 2 * at[name] + 1}
    return ours, (set(branches) if ours else chains) - ours
