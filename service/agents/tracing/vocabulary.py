"""The words by which a sentence names a field, and what a field's name says of its unit."""

import re
from functools import lru_cache

_SYNONYMS = [
    "pop population people residents inhabitants",
    "picks stores sites locations openings",
    "hexes cells areas hexagons",
    "shops cafes cafés competitors rivals",
    "zones tracts",
    "gain adds adding added",
    "spent spends spending",
    "hh households homes",
    "income earn earning earnings",
    "score scoring scored similarity suitability",
    "pct percent percentage percentile",
    "km km2 dist distance",
    "se error",
    "lon longitude",
    "lat latitude",
    "blocks folds",
    "age aged young",
]
_STOP_WORDS = {"a", "an", "and", "are", "as", "at", "by", "for", "from", "in", "is", "it", "n"}
_STOP_WORDS |= {"of", "on", "or", "our", "per", "s", "than", "that", "the", "this", "to", "with"}


def _stem(word: str) -> str:
    return word.removesuffix("s").removesuffix("e") if len(word) > 3 else word


_CANONICAL = {_stem(word): _stem(group.split()[0]) for group in _SYNONYMS for word in group.split()}


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    """One spelling for each meaning: `n_shops` and "cafés" both give `shop`."""
    text = re.sub(r"25\D{1,4}34", " age ", text)
    stems = (
        _stem(word) for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in _STOP_WORDS
    )
    return frozenset(_CANONICAL.get(stem, stem) for stem in stems)


MONEY = words_of("revenue gain cost budget spent demand income sales rent profit capacity lost")
NOT_MONEY = words_of(
    "pop households zones shops jobs count density week weeks runs rank candidates size lon lat"
    " bounds km score share z p auc precision percentile gap fill weight overlap minutes years"
)
INCOME = words_of("income")
MONTH = words_of("month monthly")
PERCENT = words_of("percent")
SHARE = words_of("share rate growth")
COORDINATE = words_of("lon lat bounds")
KM = words_of("km")
MILES = words_of("mi miles")
USERS_TEXT = words_of("name id place county title label site address")

METHODS = {
    "random": words_of("random chance"),
    "population": words_of("population baseline"),
    "overlay": words_of("overlay weighted"),
    "open": words_of("open alike lookalike cosine"),
    "learned": words_of("learned regression logistic model"),
    "embeddings": words_of("embeddings vectors"),
}
"""What a sentence may call each screening method."""
ONLY_METHODS = words_of("overlay learned embeddings")
"""Words that can only mean a method, unlike "open" and "population"."""
