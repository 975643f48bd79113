"""Whether a list of shops is one chain's, by their names."""

import re
from collections import Counter
from collections.abc import Iterable

_BRANCH = re.compile(r"[#/(,|@:]|\s[-\u2013\u2014]|\s\d")  # where a name stops naming the chain
_NO_CHAIN = {"the", "store", "stores", "shop", "site", "unit", "location", "branch"}
_MOST_WORDS = 4


def shared_name(names: Iterable[str | None]) -> str | None:
    """The words with which most of the names begin: "Sunrise" for `SUNRISE STORE #4 / AMES`."""
    stems = [_BRANCH.split(name)[0].split()[:_MOST_WORDS] for name in names if name]
    shared: list[str] = []
    for length in range(1, _MOST_WORDS + 1):
        starts = [stem[:length] for stem in stems if len(stem) >= length]
        keys = [" ".join(start).casefold() for start in starts]
        for key, count in Counter(keys).most_common(1):
            if count >= max(0.7 * len(stems), 2):
                shared = starts[keys.index(key)]
    while shared and shared[-1].casefold() in _NO_CHAIN:
        shared.pop()
    name = " ".join(shared)
    if name.isupper() and len(name) > 3:
        name = re.sub(r"[^\W\d_][\w'\u2019]*", lambda word: word[0].capitalize(), name)
    return name or None
