"""Plain words for changes and refusals, for a reader who never sees the market's files."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from candy_engine.errors import InputError
from candy_engine.wording import is_plain
from service.features.data.kinds import TABLE_KINDS
from service.features.data.setting_list import known_setting, label_of
from service.features.data.setting_values import in_a_sentence, value_of

_FILES = {kind.file: f"the {kind.label.lower()}" for kind in TABLE_KINDS.values()} | {
    "market.toml": "the settings",
    "corrections.csv": "the corrections to the competitors",
    "snapshot/snapshot.json": "the public data",
    ".ids.csv": "the record of ids",
}
_FILE = "|".join([*map(re.escape, _FILES), r"snapshot/\w+\.parquet", r"scenarios/[^\s,]+\.json"])
_TABLES = "trade|formats|finance|competitors|area|travel|privacy|sources|screening|impacts"
_KEY = re.compile(rf"(?<![\w./])(?:{_TABLES})(?:\.[\w-]+)+(?:\[\d+\])?")
_OF_THE_TERMINAL = re.compile(r"`|(?<!\S)--[a-z]|\bcandy [a-z]|\b(CANDY|CENSUS)_[A-Z_]+|docs/")


def plain(message: str) -> str:
    """A message without files, keys, and the sentences that give a command."""
    lines = []
    for line in message.splitlines():
        sentences = re.split(r"(?<=[.?])\s+(?=[A-Z`])", re.sub(r"^market\.toml: ", "", line))
        kept = [one for one in sentences if not _OF_THE_TERMINAL.search(one)]
        line = _named(" ".join(kept))
        line = _KEY.sub(lambda key: label_of(key[0].partition("[")[0]), line)
        lines += [line[:1].upper() + line[1:]] * bool(line)
    return "\n".join(lines) or _named(message).replace("`", "")


def readable(message: str) -> str:
    return plain(message) if is_plain() else message


@contextmanager
def for_the_reader() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(readable(str(error))) from None


def _named(text: str) -> str:
    def words(file: re.Match[str]) -> str:
        other = "a scenario" if file[1].startswith("scenarios/") else "the public data"
        return _FILES.get(file[1], other)

    return re.sub(rf"(?:\b[Tt]he )?(?<![\w-])({_FILE})", words, text)


def settings_in_words(values: Mapping[str, object]) -> str:
    """A value is given only for a setting of the form, since another may be a path."""
    parts = []
    for key, value in values.items():
        label, known = label_of(key), known_setting(key)
        label = label if label.startswith("OpenStreetMap") else label[:1].lower() + label[1:]
        if value is None:
            parts.append(f"removed the {label}")
        elif known:
            parts.append(f"set the {label} to {in_a_sentence(known, value)}")
        else:
            parts.append(f"changed the {label}")
    said = "; ".join(parts[:6]) + f"; and {len(parts) - 6} more" * (len(parts) > 6)
    return said[:1].upper() + said[1:]


def summary_in_words(summary: str) -> str:
    """Earlier releases recorded a change by its command's words, or by its files."""
    if re.match(r"Set \s*[\w.-]+( [\w.-]+)*\s*=", summary) and not summary.startswith("Set the "):
        _, *pairs = re.split(rf"\s+((?:{_TABLES})\.[\w. -]+?|\w+)\s*=", summary)
        values = dict.fromkeys(pairs[::2], object())
        for key, text in zip(pairs[::2], pairs[1::2], strict=True):
            values[key] = text
            with suppress(InputError):
                values[key] = value_of(key, text)
        return settings_in_words(values) or "Changed the settings"
    if re.match(rf"Changed ({_FILE})", summary):
        named = _named(summary.removeprefix("Changed ")).split(", ")
        return f"Changed {', '.join(dict.fromkeys(one for one in named if '.' not in one))}"
    return re.sub(
        rf", in place of the earlier ({_FILE})$", ", in place of the earlier ones", summary
    )
