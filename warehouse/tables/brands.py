"""Each competitor's brand: as its source states it, or else from the names that shops share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from warehouse.national.names import normalize_name
from warehouse.tables.shops import FILLER, Shop

_FEWEST = 3
"""Shops that make a brand. Two of one name are as often two owners who had the same idea."""
_MOST_WORDS = 5
_JOINING = ("and", "n", "of")
_FORMAL = FILLER - {"shop"}
_BRANCH = re.compile(
    r"[#/(,|@:]|\s[-\u2013\u2014]|[-\u2013\u2014]\s|(?<=\D\D)\s(no\.? ?|\w-)?\d", re.I
)
NO_BRAND = {"", "0", "00", "f", "false", "independent", "indie", "n", "n a", "no", "none"}
_NO_NAME = NO_BRAND | {"1", "10", "t", "true", "x", "y", "yes", "chain", "na", "null", "unknown"}
_NO_NAME |= {"other", "local", "tbd", "nan", "unbranded", "independents"}
# Words of places and of praise, with which unrelated shops of any trade begin their names.
_COMMONPLACE = FILLER | set(
    "a an at on in n s el la le los las st saint mr main street avenue ave road rd highway hwy"  # noqa: SIM905
    " broadway park plaza square corner center central downtown uptown midtown town city village"
    " county country north south east west northside southside eastside westside side lake river"
    " valley hill hills new old big little great good best first 1st super family hometown home"
    " local neighborhood community discount express quick american".split()
)

Words = tuple[str, ...]


def mark_brands(shops: list[Shop]) -> None:
    """Give the shops of one brand one spelling of it, and independents none."""
    stated = [shop for shop in shops if _is_named(shop.brand)]
    spelling = _usual((_key(_words(shop.brand)), shop.brand or "") for shop in stated)
    open_ = [shop for shop in shops if not shop.dropped]
    stems = {shop.name: _words(_BRANCH.split(shop.name or "")[0]) for shop in open_}
    shared = _shared_starts([stems[shop.name] for shop in open_])
    starts = {name: _start(stem, shared, spelling) for name, stem in stems.items()}
    written = [(starts[shop.name], shop.name or "") for shop in open_ if starts[shop.name]]
    derived = _usual((_key(start), _as_written(name, start)) for start, name in written)
    for shop in open_:
        if _is_named(shop.brand):
            shop.brand = spelling[_key(_words(shop.brand))]
        elif shop.independent or normalize_name(shop.brand) in ("independent", "indie"):
            shop.brand = None
        else:
            key = _key(starts[shop.name])
            shop.brand = spelling.get(key) or derived.get(key)


def _is_named(brand: str | None) -> bool:
    return normalize_name(brand) not in _NO_NAME and bool(_words(brand))


def _words(name: str | None) -> Words:
    words = normalize_name(name).split()
    return tuple(words[words[:1] == ["the"] :][:_MOST_WORDS])


def _key(words: Words) -> str:
    """`Sun-Rise`, `Sun Rise` and `Sunrise's` are one."""
    return "".join(word for word in words if word not in _JOINING).removesuffix("s")


def _usual(spellings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each key, its most common spelling."""
    ranked = sorted(Counter(spellings).items(), key=lambda pair: (pair[1], pair[0]))
    return {key: spelled for (key, spelled), _ in ranked}


def _shared_starts(stems: list[Words]) -> set[str]:
    """The keys of the leading words that are a brand: many names are just those, or add a place."""
    trade = _trade_words(set(stems))
    generic = _COMMONPLACE | trade
    begun, whole, places = Counter[str](), Counter[str](), defaultdict(set)
    for stem in stems:
        for length in range(1, len(stem) + 1):
            start, rest = stem[:length], stem[length:]
            if generic.issuperset(start) or len(key := _key(start)) < 2 or start[-1] in _JOINING:
                continue
            begun[key] += 1
            if _FORMAL.issuperset(rest):
                whole[key] += 1
            elif rest[0] not in trade and rest[0] not in _JOINING:
                places[key].add(rest[0])
    # Cedar Falls, Cedar Point and Cedar Lane are no branches of a Cedar: one word needs more.
    # It needs yet more in a long list, where any word begins many names.
    lone, needed = {_key(stem[:1]) for stem in stems}, max(2 * _FEWEST, len(set(stems)) / 150)
    return {
        key
        for key, count in begun.items()
        if whole[key] >= _FEWEST
        or whole[key] + len(places[key]) >= max(needed if key in lone else _FEWEST, count / 2)
    }


def _trade_words(stems: set[Words]) -> set[str]:
    """Words that follow many different first words say what a shop sells, and not whose it is."""
    firsts = defaultdict(set)
    for stem in stems:
        for word in stem[1:]:
            firsts[word].add(stem[0])
    return {word for word, before in firsts.items() if len(before) >= max(4, len(stems) / 100)}


def _start(stem: Words, shared: set[str], stated: dict[str, str]) -> Words:
    """The fewest leading words that are a brand. A stated brand comes first."""
    starts = [stem[:length] for length in range(1, len(stem) + 1)]
    known = (start for start in reversed(starts) if _key(start) in stated)
    return next(known, None) or next((start for start in starts if _key(start) in shared), ())


def _as_written(name: str, start: Words) -> str:
    """The part of a name that those words came from."""
    for end in re.finditer(r"[^\W_](?![\w'\u2019])", name[:200]):
        if len(_words(name[: end.end()])) >= len(start):
            return name[: end.end()].strip()
    return " ".join(start)
