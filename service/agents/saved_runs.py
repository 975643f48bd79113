"""Where runs are kept: a transcript each, and one ledger of what every model call cost."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from candy_engine.errors import InputError
from service.agents.transcript import FORMAT, ModelCall, Spend, Transcript
from service.core.files import Target
from warehouse.market.home import home

_MOST_BYTES = 200_000_000


def path_of(run: str) -> Path:
    return home() / "runs" / f"{run}.json"


def ledger_path() -> Path:
    return home() / "spend.jsonl"


def save(transcript: Transcript) -> None:
    path = path_of(transcript.id)
    path.parent.mkdir(parents=True, exist_ok=True)
    Target(path, overwrite=True).write(transcript.model_dump_json(indent=1).encode())


def load(name: str | Path) -> Transcript:
    """The transcript in a file, or the saved one with that id."""
    for path in (os.path.expanduser(name), path_of(str(name))):  # noqa: PTH111 - never raises
        if os.path.isfile(path):  # noqa: PTH113
            return _read(Path(path))
    raise InputError(f"{str(name)[:200]!r} is neither a file nor a run that --runs lists.")


def load_all() -> tuple[list[Transcript], list[str]]:
    """The saved runs, newest first, and the names of files among them that cannot be read."""
    runs, unreadable = [], []
    for path in sorted(path_of("any").parent.glob("*.json")):
        try:
            runs.append(load(path))
        except (InputError, OSError):
            unreadable.append(path.name)
    return sorted(runs, key=lambda run: -run.started.timestamp()), unreadable


def add_to_ledger(run: str, call: ModelCall) -> None:
    entry = {"format": FORMAT, "time": datetime.now(UTC).isoformat(timespec="seconds"), "run": run}
    entry |= call.model_dump(exclude={"kind", "sent", "reply", "error"})
    # One unbuffered append, so that concurrent runs cannot mix their lines.
    with ledger_path().open("a+b", buffering=0) as file:
        file.seek(max(0, file.tell() - 1))
        unfinished = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * unfinished + json.dumps(entry).encode() + b"\n")
        os.fsync(file.fileno())


def read_ledger() -> Iterator[Spend]:
    """Every line of the ledger that can be read."""
    with suppress(FileNotFoundError), ledger_path().open("rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):
                yield spend_of(ModelCall(**json.loads(line), sent=[]))


def spend_of(call: ModelCall) -> Spend:
    return Spend(
        model_calls=1,
        input_tokens=call.input_tokens,
        output_tokens=call.output_tokens,
        cost=call.cost or 0,
        unpriced_calls=call.cost is None,
    )


def _read(path: Path) -> Transcript:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: A transcript may take {_MOST_BYTES // 10**6} MB at most.")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: This is not JSON, so it is no transcript: {error}.") from None
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path}: This is format {version}, and this release reads format {FORMAT}."
            " Upgrade Candy Engine to open it."
        )
    try:
        return Transcript.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its top level"
        raise InputError(
            f"{path}: This is no transcript of candy ask. {where}: {first['msg']}."
        ) from None
