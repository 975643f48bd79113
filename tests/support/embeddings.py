"""Made-up embeddings, imported as a user would import them."""

import numpy as np

from service import call
from service.cli.main import main

VECTOR_DIGITS = "7654321"
"""Every number of an imported vector holds these, so that a leak can be searched for."""


def import_vectors(folder, leave_out=0):
    """Import random vectors for a market's cells, laid out as Esri's are, and return them."""
    cells = [
        row[0] for row in call("run_sql", market=str(folder), query="SELECT h3 FROM hexes")["rows"]
    ]
    draw = np.random.default_rng(0).integers
    rows = {cell: [f"{n}.{VECTOR_DIGITS}" for n in draw(-9, 10, 8)] for cell in cells[leave_out:]}
    lines = [["ID", *(f"emb_{n}" for n in range(8))], *([cell, *row] for cell, row in rows.items())]
    file = folder.parent / "vectors.csv"
    file.write_text("\n".join(map(",".join, lines)))
    assert (
        main(["import", "embeddings", str(file), "--column", "h3=ID", "--market", str(folder)]) == 0
    )
    return {cell: np.array(row, float) for cell, row in rows.items()}
