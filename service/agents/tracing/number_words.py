"""Numbers written as words, which are figures like any other."""

import re

_ONES = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen"
    "|fifteen|sixteen|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_VALUES: dict[str, float] = {word: value for value, word in enumerate(_ONES.split("|"))}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split("|"), 2)}

_SMALL = rf"(?:(?:{_TENS})(?:[ -](?:{_ONES}))?|{_ONES})\b"
PATTERN = (
    rf"(?:{_SMALL}|a)[ ]hundred\b(?:(?:[ ]and)?[ ]{_SMALL})?|{_SMALL}"
    r"|(?:half[ ])?a(?=[ ](?:thousand|million|billion)\b)"
)
"""What stands before "thousand" or "million", if either follows."""


def value(words: str) -> float:
    total = 0.0
    for word in re.split("[ -]", words.casefold()):
        total = (total or 1) * 100 if word == "hundred" else total + _VALUES.get(word, 0)
    return {"a": 1, "half a": 0.5}.get(words.casefold(), total)
