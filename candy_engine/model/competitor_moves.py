"""The competitors that a scenario opens and closes.

They change the competitors' pull and nothing else. Our stores keep their anchors, and the assumed
competitors stay. So do a fit's terms that count the competitors near a site: those stand for the
kind of place that draws shops, which one more shop does not change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count
from typing import NamedTuple

import numpy as np

from candy_engine.errors import InputError
from candy_engine.jit import Ints
from candy_engine.model.market import Market, Outlets
from candy_engine.model.scenario import Competitor, Scenario
from candy_engine.wording import by_reader

_MOST_SEARCHED = 5_000  # names, for one that is like a misspelt one


class CompetitorMoves(NamedTuple):
    added: list[Competitor]  # each with its id, name, size and any brand
    outlets: Outlets  # the same as arrays
    closed: Ints  # rows of the market's `competitors`

    @property
    def any(self) -> bool:
        return bool(self.added or len(self.closed))


def moves_of(market: Market, scenario: Scenario) -> CompetitorMoves:
    closed = _rows_called(market, scenario.remove_competitors)
    if not scenario.add_competitors:
        return CompetitorMoves([], market.competitors.take(closed[:0]), closed)
    shops, appeal = zip(*_filled_in(market, scenario.add_competitors, closed), strict=True)
    for shop in shops:
        market.zones.check_sign(f"competitor {shop.name or shop.id!r}", shop.lon, shop.lat)
    outlets = market.competitor_outlets(shops)._replace(appeal=np.array(appeal))
    return CompetitorMoves(list(shops), outlets, closed)


def _rows_called(market: Market, texts: Sequence[str]) -> Ints:
    """Each text is an id, or else a brand, or else a name. Those two may mean many shops."""
    if not texts:
        return np.empty(0, np.int64)
    names, brands = market.competitors.name.tolist(), market.competitor_brands
    by_id, by_name = _rows_by(market.competitor_ids), _rows_by([*map(_key, names)])
    by_brand, rows = _rows_by([*map(_key, brands)]), set[int]()
    for text in texts:
        # A brand is also the whole name of many of its shops, and then means all of them.
        if not (found := by_id.get(text) or by_brand.get(_key(text)) or by_name.get(_key(text))):
            spelled = {_key(one): one for one in (*names[:_MOST_SEARCHED], *brands) if one}
            near = get_close_matches(_key(text[:80]), spelled, n=1, cutoff=0.75)
            hint = f" Did you mean {spelled[near[0]]!r}?" if near else ""
            raise InputError(
                f"Unknown competitor {text[:80]!r}.{hint} Give an id, a brand or a name."
                + by_reader(
                    " `candy competitors` lists them, and `site_profile` those near a place."
                )
            )
        rows.update(found)
    return np.array(sorted(rows), np.int64)


def _filled_in(
    market: Market, shops: Sequence[Competitor], closed: Ints
) -> Iterator[tuple[Competitor, float]]:
    """Each with the factor on its pull. It is like the shop that it moves, or like its brand."""
    listed, brands = market.competitors, market.competitor_brands
    by_id, by_brand = _rows_by(market.competitor_ids), _rows_by([*map(_key, brands)])
    given = Counter(shop.id for shop in shops if shop.id)
    ids = (id_ for n in count() if (id_ := f"rival-{n}") not in by_id and id_ not in given)
    for shop in shops:
        moved = by_id.get(shop.id, [])
        if given[shop.id] > 1 or not np.isin(moved, closed).all():
            raise InputError(
                f"Two competitors have the id {shop.id!r}. Give the added one another id or none."
                " To move a competitor, remove it too."
            )
        stated = _key(shop.brand or "")
        like = by_brand.get(stated, []) if stated else moved or _named_after(shop, by_brand)
        if moved and _key(brands[moved[0]]) == stated:
            like = moved
        size, carries, appeal = market.trade.competitor_size, [market.trade.category], 1.0
        if like:
            size, appeal = (float(np.median(of[like])) for of in (listed.size, listed.appeal))
            usual = Counter(tuple(np.flatnonzero(row)) for row in listed.carries[like])
            carries = [market.trade.categories[at] for at in usual.most_common(1)[0][0]]
        brand = (brands[like[0]] if like else shop.brand) or None
        place = market.zones.place_at(shop.lon, shop.lat)
        where = f"in {place}".replace("in Near ", "near ") if place else ""
        name = listed.name[moved[0]] if moved else f"New {brand or 'competitor'} {where}".strip()
        filled = replace(
            shop,
            id=shop.id or next(ids),
            name=shop.name or name,
            brand=brand,
            size=size if shop.size is None else shop.size,
            carries=shop.carries or carries,
        )
        yield filled, appeal


def _named_after(shop: Competitor, by_brand: dict[str, list[int]]) -> list[int]:
    """The shops of the longest brand that its name starts with."""
    words = (shop.name or "").split()
    starts = (_key("".join(words[:last])) for last in range(len(words), 0, -1))
    return next((by_brand[start] for start in starts if start in by_brand), [])


def _rows_by(keys: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        if key:
            rows.setdefault(key, []).append(row)
    return rows


def _key(name: str) -> str:
    """`Sun-Rise` and `sunrise` are one."""
    return re.sub(r"[\W_]+", "", name.casefold())
