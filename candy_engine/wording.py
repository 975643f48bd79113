"""Messages that suit their reader.

Someone at a terminal, a program and an assistant are told the exact command, flag or argument.
The reader of a page, a report or a workbook gets plain words. A message says its cause once, and
only its terms and its advice differ:

    f"No zone is within {named('max_km')}. " + by_reader("Pass --max-km.", "Raise it.")

An f-string is in the words of whoever is reading when it is made, which suits an error. A caveat
may be stored or printed for another reader later, so join its parts with `+` or `joined`, or
wrap it in `for_both`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

from candy_engine.plain_names import label, plain_name

_IS_PLAIN: ContextVar[bool] = ContextVar("is_plain", default=False)


@contextmanager
def plain_words(wanted: bool = True) -> Iterator[None]:
    """Word what is said inside for the reader of a page. It also serves as a decorator."""
    token = _IS_PLAIN.set(wanted)
    try:
        yield
    finally:
        _IS_PLAIN.reset(token)


def is_plain() -> bool:
    return _IS_PLAIN.get()


class Message(str):
    """Text in the words of the reader who made it, which also holds the other reader's."""

    exact: str
    plain: str

    def __new__(cls, exact: str, plain: str) -> Self:
        message = super().__new__(cls, plain if is_plain() else exact)
        message.exact, message.plain = exact, plain
        return message

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.exact, self.plain

    def __str__(self) -> str:
        return self.plain if is_plain() else self.exact

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __add__(self, other: str) -> str:
        return Message(self.exact + exact(other), self.plain + plain(other))

    def __radd__(self, other: str) -> str:
        return Message(exact(other) + self.exact, plain(other) + self.plain)


def exact(text: str) -> str:
    return text.exact if isinstance(text, Message) else text


def plain(text: str) -> str:
    return text.plain if isinstance(text, Message) else text


def by_reader(typed: str, on_page: str = "") -> str:
    """Advice or a term: as it is typed, and as it is said on a page, where it may be left out."""
    return Message(exact(typed), plain(on_page))


def named(code: str, *, first: bool = False) -> str:
    """An argument, a setting, a column or a market's file: `max_km`, or "the reach".

    `first` is for the start of a sentence.
    """
    return Message(code, f"{'The' if first else 'the'} {plain_name(code)}")


def labelled(code: str, *, first: bool = False) -> str:
    """Likewise with no article, as in a list or a table: "reach", or "Reach" if it is `first`."""
    return Message(code, label(code) if first else plain_name(code))


def joined(separator: str, parts: Iterable[str]) -> str:
    """`str.join`, for parts that may be messages."""
    parts = list(parts)
    if not any(isinstance(part, Message) for part in parts):
        return separator.join(parts)
    return Message(separator.join(map(exact, parts)), separator.join(map(plain, parts)))


def message_of(error: Exception) -> str:
    """An error's text, in both wordings if it was raised with both."""
    return for_both(lambda: str(error))


def for_both(word: Callable[[], str]) -> str:
    """What `word` gives for each of the two readers."""
    with plain_words(False):
        typed = str(word())
    with plain_words():
        on_page = str(word())
    return Message(typed, on_page)
