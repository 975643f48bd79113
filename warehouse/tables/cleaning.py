"""Which of a source's shops count as competitors, and which of those are chains."""

from collections import Counter, defaultdict

from warehouse.market.source_settings import CompetitorSettings
from warehouse.national.names import normalize_name
from warehouse.tables.shops import FILLER, Shop, has_phrase

DUPLICATE_METRES = 75


def clean(shops: list[Shop], settings: CompetitorSettings, *, scored: bool) -> None:
    """Mark each shop that does not count with the first reason that applies.

    `scored` says that the source gives confidences, so that the lack of one tells against a shop.
    """
    for shop in shops:
        unwanted = sorted(set(settings.excluded_categories).intersection(shop.categories or ()))
        if shop.closed:
            shop.dropped = "closed"
        elif scored and (shop.confidence or 0) < settings.min_confidence:
            shop.dropped = "low_confidence"
        elif unwanted:
            shop.dropped, shop.detail = "excluded_category", unwanted[0]
        elif not (shop.name or "").strip():
            shop.dropped = "no_name"
    drop_excluded_names(shops, settings)
    _drop_duplicates([shop for shop in shops if not shop.dropped])


def drop_excluded_names(shops: list[Shop], settings: CompetitorSettings) -> None:
    for phrase in map(normalize_name, settings.excluded_names):
        for shop in shops:
            if not shop.dropped and has_phrase(shop.words, phrase):
                shop.dropped, shop.detail = "excluded_name", phrase


def mark_chains(shops: list[Shop], settings: CompetitorSettings) -> None:
    """A chain is on the market's list, or has `chain_shops` shops of one name or brand."""
    # "Bean Coffee" and "The Bean" are one name among coffee shops.
    trade_words = normalize_name(" ".join(settings.categories)).split()
    filler = FILLER.union(trade_words)

    def names(shop: Shop) -> set[str]:
        return {_core(words, filler) for words in (shop.words, normalize_name(shop.brand)) if words}

    listed = [normalize_name(name) for name in settings.chains]
    counts = Counter(name for shop in shops if not shop.dropped for name in names(shop))
    for shop in shops:
        known = f"{shop.words} | {normalize_name(shop.brand)}"
        shop.chain = any(has_phrase(known, name) for name in listed) or any(
            counts[name] >= settings.chain_shops for name in names(shop)
        )


def _core(words: str, filler: set[str]) -> str:
    kept = [word for word in words.split() if word not in filler]
    if len(kept) > 1 and kept[-1].isdigit():  # a branch's number
        kept.pop()
    return "".join(kept) or words


def _drop_duplicates(shops: list[Shop]) -> None:
    kept: dict[str, list[Shop]] = defaultdict(list)
    for shop in sorted(shops, key=lambda shop: (-(shop.confidence or 0), shop.id or "")):
        namesakes = kept[shop.words.replace(" ", "") or shop.name or ""]
        twin = next((one for one in namesakes if shop.metres_to(one) <= DUPLICATE_METRES), None)
        if twin:
            shop.dropped, shop.detail = "duplicate", twin.id
        else:
            namesakes.append(shop)
