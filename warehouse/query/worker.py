"""The process that runs callers' SQL on one build: `python -m warehouse.query.worker FILE BYTES`.

It reads one line of JSON for each query. It answers with one line of JSON, and then as many bytes
of rows as that line's `size` says.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

import duckdb

from warehouse.query.sandbox import Refused, Sandbox

_MOST_ERROR_CHARACTERS = 1_500
_BATCH_ROWS = 2_048
_SECONDS_BETWEEN_LOOKS = 0.01


def main(file: str, memory_bytes: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    # On Windows, loading numpy's DLLs waits for any read of standard input to end (numpy#24290).
    # So requests are read from a copy, and standard input becomes the null device.
    incoming = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[incoming, requests], daemon=True).start()
    try:
        # DuckDB's own limit gives the cleaner stop, so it comes first.
        sandbox = Sandbox(file, memory_bytes * 3 // 4)
    except duckdb.Error:
        _send(replies, {"build": None})
        return
    at_rest = _data_bytes()
    busy = threading.Event()
    _limit_memory(at_rest + memory_bytes, busy)
    _send(replies, {"build": sandbox.build})
    while True:
        request = json.loads(requests.get())
        busy.set()
        head, body = _answer(sandbox, **request)
        busy.clear()
        # Freed memory seldom goes back to the system, so a worker that has grown is replaced.
        _send(replies, {"spent": _data_bytes() > at_rest + memory_bytes // 8} | head, body)


def _listen(incoming: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    for line in incoming:
        requests.put(line)
    os._exit(0)  # the caller is gone, and no one would stop a runaway query


def _send(replies: BinaryIO, head: dict[str, Any], body: bytes = b"") -> None:
    replies.write(json.dumps(head | {"size": len(body)}).encode() + b"\n")
    replies.write(body)
    replies.flush()


def _answer(
    sandbox: Sandbox, query: str, rows: int, size: int, most_size: int, arrow: bool
) -> tuple[dict[str, Any], bytes]:
    try:
        with sandbox.relation(query) as relation:
            head = {"columns": relation.columns, "types": [str(kind) for kind in relation.types]}
            body, cut = (_arrow if arrow else _json)(relation.limit(rows + 1), rows, size)
        if len(body) + len(json.dumps(head)) > most_size:
            raise Refused(f"The result is over the limit of {most_size / 1e6:g} MB.")
        return head | {"truncated": cut}, body
    except (duckdb.OutOfMemoryException, MemoryError):
        return {"out_of_memory": True, "spent": True}, b""
    except Refused as error:
        return {"error": str(error)}, b""
    except Exception as error:  # whatever a query provokes is the caller's to hear
        broken = isinstance(error, duckdb.FatalException | duckdb.InternalException)
        message = "DuckDB failed on this query." if broken else str(error)
        return {"error": message[:_MOST_ERROR_CHARACTERS], "spent": broken}, b""


def _json(relation: duckdb.DuckDBPyRelation, rows: int, size: int) -> tuple[bytes, bool]:
    """A JSON list of rows, and whether more were left. DuckDB can write all its types as JSON."""
    cells = ", ".join(f"#{number}" for number in range(1, len(relation.columns) + 1))
    lines: list[bytes] = []
    cut = False
    for (line,) in relation.project(f"json_array({cells})::VARCHAR").iter_rows():
        encoded = line.encode()
        size -= len(encoded) + 1
        if cut := bool(len(lines) == rows or (lines and size < 0)):
            break
        lines.append(encoded)
    return b"[" + b",".join(lines) + b"]", cut


def _arrow(relation: duckdb.DuckDBPyRelation, rows: int, size: int) -> tuple[bytes, bool]:
    """An Arrow stream, and whether more rows were left."""
    import pyarrow as pa

    batches, sink, cut = relation.to_arrow_reader(_BATCH_ROWS), pa.BufferOutputStream(), False
    with pa.ipc.new_stream(sink, batches.schema) as stream:
        for batch in batches:
            if cut := sink.tell() + batch.nbytes > size:
                break
            stream.write_batch(batch.slice(0, rows))
            rows -= batch.num_rows
            if cut := rows < 0:
                break
    return sink.getvalue().to_pybytes(), cut


def _data_bytes() -> int:
    """The memory that the limit counts: on Linux that of RLIMIT_DATA, and else what is resident."""
    if sys.platform != "linux":
        import psutil

        return int(psutil.Process().memory_info().rss)
    return int(Path("/proc/self/statm").read_text().split()[5]) * os.sysconf("SC_PAGE_SIZE")


def _limit_memory(most: int, busy: threading.Event) -> None:
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    else:
        threading.Thread(target=_watch_memory, args=[most, busy], daemon=True).start()


def _watch_memory(most: int, busy: threading.Event) -> None:
    """Only Linux enforces a limit, and some list and string functions escape DuckDB's own."""
    while busy.wait() and _data_bytes() <= most:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
