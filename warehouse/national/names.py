"""Names as people type them, reduced to a form in which they can be compared."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=16384)  # a build asks about each shop's name several times
def normalize_name(name: str | None) -> str:
    """A name in lower case, without accents or punctuation."""
    text = unicodedata.normalize("NFKD", (name or "").casefold().replace("&", " and "))
    text = re.sub(r"[\u0300-\u036f'\u2019.]", "", text)
    return " ".join(re.findall(r"[^\W_]+", text))


def name_key(name: str) -> str:
    """The same for `Saint Louis`, `St. Louis` and `st louis`, and for `De Kalb` and `DeKalb`."""
    return re.sub(r"^saint(e?) ", r"st\1 ", normalize_name(name)).replace(" ", "")
