"""An answer's sentences, each with the rows that it is about."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from service.agents.tracing.evidence import Name
from service.agents.tracing.vocabulary import words_of

_SENTENCE = re.compile(r".+?(?:(?<!\bvs)[.;!?]\**(?=\s)|$)")
_RULE = re.compile(r"[\s|:]*-[\s|:-]*")


@dataclass(frozen=True)
class Passage:
    end: int
    words: frozenset[str]
    names: frozenset[Name]
    subject: frozenset[Name]
    """The rows that it is about. Other rows of the same kind cannot be its source."""
    inherited: bool
    """Whether only an earlier sentence named the subject."""


def spans_of(name: str, text: str) -> Iterator[tuple[int, int]]:
    if name in text.lower():
        found = re.finditer(rf"(?<![^\W_]){re.escape(name)}(?![^\W_]|[.,]\d)", text, re.IGNORECASE)
        yield from (match.span() for match in found)


def passages(text: str, known: Collection[Name]) -> Iterator[Passage]:
    """A sentence that names no row is taken to be about the last row named."""
    known = [name for name in known if any(spans_of(name.text, text))]
    carried: frozenset[Name] = frozenset()
    heads: list[str] = []
    adjoining, previous = False, ""
    for line in re.finditer(r"^.*$", text, re.MULTILINE):
        if not line[0].strip():
            adjoining, heads = adjoining and previous.startswith("#"), []
        elif line[0].startswith("#"):
            carried = frozenset()
        elif "|" in line[0] and _RULE.fullmatch(line[0]):
            heads = previous.strip().strip("|").split("|")
        previous = line[0]
        in_line = _named(line[0], known)
        for end, part, head in _pieces(line[0], heads):
            own = in_line if heads else _named(part, in_line)
            subject = frozenset(name for name in own if name.kind)
            words = words_of(f"{part} {head}")
            if subject:
                carried, adjoining = own, True
                yield Passage(line.start() + end, words, own, subject, inherited=False)
            else:
                subject = frozenset(name for name in carried if name.kind and adjoining)
                yield Passage(line.start() + end, words, in_line | carried, subject, inherited=True)


def _named(text: str, known: Collection[Name]) -> frozenset[Name]:
    return frozenset(name for name in known if any(spans_of(name.text, text)))


def _pieces(line: str, heads: list[str]) -> Iterator[tuple[int, str, str]]:
    """Sentences, or else the cells of a table's row, each with its column and row headers."""
    if not heads or "|" not in line:
        yield from ((found.end(), found[0], "") for found in _SENTENCE.finditer(line))
        return
    cells = list(re.finditer(r"(?<=\|)[^|]*|^[^|]*[^|\s][^|]*", line))
    for column, cell in enumerate(cells):
        yield cell.end(), cell[0], f"{cells[0][0]} {''.join(heads[column : column + 1])}"
