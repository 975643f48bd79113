"""A market's imported vectors. They are licensed, so no build reads them and git ignores them."""

import io
from collections.abc import Sequence

import h3
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from candy_engine.errors import InputError
from candy_engine.jit import Floats
from candy_engine.screening.grid import cell_ids, rows_of
from candy_engine.wording import named
from warehouse.market.edits import Changes
from warehouse.market.home import MarketFolder

FILE = "licensed/embeddings.parquet"
_IGNORE = b"# Licensed data: keep it out of version control.\nlicensed/\n"


def embeddings_stamp(folder: MarketFolder) -> tuple[int, ...] | None:
    """A value that changes with the file; None if there is none."""
    try:
        stat = (folder.path / FILE).stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def read_embeddings(folder: MarketFolder, cells: Sequence[str]) -> Floats:
    """A row for each of these sorted cells, of NaN where it has no vector."""
    try:
        table = pq.read_table(io.BytesIO((folder.path / FILE).read_bytes()))
        flat = table["vector"].combine_chunks().flatten().to_numpy()
        return on_cells(table["h3"].to_pylist(), flat.reshape(table.num_rows, -1), cells)
    except (OSError, ValueError, KeyError, IndexError, TypeError, AttributeError):
        raise InputError(
            f"{named(FILE, first=True)} is damaged. Import the embeddings again, or delete it."
        ) from None


def on_cells(names: Sequence[str], vectors: Floats, cells: Sequence[str]) -> Floats:
    """For each cell, the mean of the vectors within it, or that of the larger cell around it."""
    shared = min(h3.get_resolution(names[0]), h3.get_resolution(cells[0]))
    given, wanted = (
        cell_ids(h3.cell_to_parent(c, shared) for c in some) for some in (names, cells)
    )
    parents, group, sizes = np.unique(given, return_inverse=True, return_counts=True)
    means = np.zeros((len(parents) + 1, vectors.shape[1]))
    np.add.at(means, group, vectors)
    means /= np.append(sizes, np.nan)[:, None]  # the last row is what -1 finds
    found: Floats = means[rows_of(parents, wanted)]
    return found


def embedding_files(folder: MarketFolder, names: Sequence[str], vectors: Floats) -> Changes:
    """The changes that store vectors in a market's folder, and keep them from git."""
    column = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), vectors.shape[1])
    file = io.BytesIO()
    pq.write_table(pa.table({"h3": names, "vector": column}), file, write_statistics=False)
    ignored = path.read_bytes() if (path := folder.path / ".gitignore").is_file() else b""
    if b"licensed/" not in ignored.splitlines():
        ignored += b"\n" * (not ignored.endswith(b"\n") and bool(ignored)) + _IGNORE
    return {FILE: file.getvalue(), ".gitignore": ignored}
