"""Plain words for changes and refusals, for a reader who never sees the market's files."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from candy_engine.errors import InputError
from service.features.data.kinds import TABLE_KINDS
from service.features.data.setting_list import known_setting, label_of
from service.features.data.setting_values import in_a_sentence, value_of
from warehouse.market.home import SETTINGS_FILE

_FILES = {kind.file: f"the {kind.label.lower()}" for kind in TABLE_KINDS.values()} | {
    "market.toml": "the settings",
    "corrections.csv": "the corrections to the competitors",
    "snapshot/snapshot.json": "the public data",
    ".ids.csv": "the record of ids",
}
_FILE = "|".join([*map(re.escape, _FILES), r"snapshot/\w+\.parquet", r"scenarios/[^\s,]+\.json"])
_TABLES = "trade|formats|finance|competitors|area|travel|privacy|sources|screening|impacts"
_KEY = re.compile(rf"(?<![\w./])(?:{_TABLES})(?:\.[\w-]+)+(\[\d+\])?")


def naming_settings(message: str, keys: Iterable[str]) -> str:
    """Why settings cannot be read, with the form's label for each key. `keys` were just set."""
    if unknown := re.search(r"Unknown (key|assumption) ('.*?')\.( Did you mean '.*?'\?)?", message):
        return f"There is no setting {unknown[2]}.{unknown[3] or ''}"
    message = message.removeprefix(f"{SETTINGS_FILE}: ")
    for key in sorted(keys, key=len, reverse=True):
        # The engine knows a setting by the last part of its key.
        whole, last = re.escape(key), re.escape(key.rpartition(".")[2])
        found = rf"(?<![\w.]){whole}(\[\d+\])?(?= |:)|^{last}(?= must)"
        message = re.sub(found, label_of(key).replace("\\", ""), message)
    return _KEY.sub(lambda key: label_of(key[0].partition("[")[0]), message)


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
