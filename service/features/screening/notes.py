"""The sources, checks and caveats of a screening result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from candy_engine import limits
from candy_engine.screening.screen import Method, Screen, Weights
from candy_engine.screening.study import FIELDS, METHOD_NAMES, field_label
from candy_engine.screening.validation import ENOUGH_BLOCKS, ENOUGH_POSITIVES, CrossValidation
from candy_engine.wording import by_reader
from service.core.formatting import listed
from service.core.notes import Notes, equal, notes
from service.core.results import Note
from service.core.rough import rough_caveats
from warehouse.build.hexes import shops_among
from warehouse.build.published import Build


def hex_notes(
    build: Build,
    screen: Screen,
    methods: Sequence[Method],
    weights: Weights = None,
    *,
    checks: Iterable[Note] = (),
    caveats: Iterable[Note] = (),
) -> Notes:
    """The notes on the cells, and on how far each of these methods can be trusted."""
    own = [*caveats, *_of_methods(build, screen, methods, weights), *_of_cells(build, screen)]
    own += rough_caveats(build)
    found = notes(build, checks=[*_conserved(build, screen), *checks], caveats=own)
    if screen.study.target != "n_stores":  # otherwise our own chain plays no part
        found["caveats"] = [note for note in found["caveats"] if note.code != "example_chain"]
    if "embeddings" in methods:
        message = "Vectors that were imported into this market. Only cosines of them are shown."
        found["sources"].append(Note("own_embeddings", message))
    return found


def comparison_sentence(method: Method, cv: CrossValidation) -> str:
    """A sentence on how a method compares with ranking by population."""
    name = METHOD_NAMES[method]
    subject = f"{name} {'are' if name.endswith('s') else 'is'}"
    if method == "population":
        return f"{subject} the baseline."
    if cv.verdict == "too_few_shops":
        return f"{subject} not shown to be better than population alone: too few shops to tell."
    word = "better than" if cv.verdict == "better" else "no better than"
    worse = ", and in fact worse" if cv.verdict == "worse" else ""
    return (
        f"{subject} {word} population alone at finding hidden shops{worse}: AUC"
        f" {cv.mean('auc'):.3f}, a difference of {cv.difference:+.3f} with standard error"
        f" {cv.standard_error:.3f}."
    )


def _conserved(build: Build, screen: Screen) -> Iterator[Note]:
    cells = screen.cells
    if cells.has("pop") and cells.table["allocated_by"][0].as_py() != "snapshot":
        people = pc.sum(build.tables["tracts"].filter(pc.field("in_area"))["pop"]).as_py()
        message = "The cells' residents add up to the zones'."
        yield equal("population_conserved", message, np.nansum(cells.values["pop"]), people)


def _of_methods(
    build: Build, screen: Screen, methods: Sequence[Method], weights: Weights
) -> Iterator[Note]:
    if not (tested := [method for method in methods if method not in ("random", "population")]):
        return
    cells = int(screen.positive.sum())
    if cells < ENOUGH_POSITIVES or len(screen.testable_blocks) < ENOUGH_BLOCKS:
        yield Note("too_few_shops", _too_few(build, screen))
    else:
        for method in tested:
            if (cv := screen.cross_validate(method, weights)).verdict != "better":
                yield Note("no_better_than_population", comparison_sentence(method, cv))
    if cells:
        message = "Shops that exist are not shops that succeed: no sales or closures were seen."
        yield Note("existence_not_success", message)
    if weights is None and "overlay" in tested:
        study = screen.study
        wanted = [name for name, criterion in study.criteria.items() if criterion.weight]
        if absent := [name for name in wanted if not screen.cells.has(name)]:
            message = (
                "Criteria that this market has no values for: "
                + listed([*map(field_label, absent)], 9)
                + "."
            )
            yield Note("criteria_without_values", message)
    if "embeddings" in tested and cells:
        yield from unscored(screen.scores("embeddings").values)


def _too_few(build: Build, screen: Screen) -> str:
    known = shops_among(build.tables["competitors"], build.settings.screening).num_rows
    shops = max(screen.shops, known if screen.study.target == "n_shops" else 0)
    return (
        f"{shops:,} {'shop is' if shops == 1 else 'shops are'} too few to validate on, so no method"
        " can be said to be better than population alone. Cells that hold one:"
        f" {screen.positive.sum():,}. It takes {ENOUGH_POSITIVES}, spread over {ENOUGH_BLOCKS}"
        " blocks that also have cells without."
    )


def unscored(cosines: np.ndarray) -> Iterator[Note]:
    if count := int(np.isnan(cosines).sum()):
        message = f"Cells with no embedding, which rank last or not at all: {count:,}."
        yield Note("cells_without_vectors", message)


def _of_cells(build: Build, screen: Screen) -> Iterator[Note]:
    cells, study = screen.cells, screen.study
    if cells.resolution != study.resolution:
        yield Note(
            "coarser_cells",
            f"At resolution {study.resolution} this market would pass the limit of {limits.HEXES:,}"
            f" cells, so they are at {cells.resolution}. A smaller market can have finer ones.",
        )
    ways = Counter(cells.table["allocated_by"].to_pylist())
    if "area" in ways:
        yield Note(
            "allocated_by_area",
            f"With no census blocks, {ways['area']:,} cells take their zones' people by area, as"
            " if evenly spread. "
            + by_reader(
                "`candy build --live` fetches the blocks of US counties.",
                "The blocks of US counties can be fetched from public sources.",
            ),
        )
    if "point" in ways:
        yield Note(
            "allocated_by_point",
            f"The people and land of {ways['point']:,} cells are estimates. Their zones are points,"
            " whose people are spread over the land nearest to each, with more near the point.",
        )
    if "snapshot" in ways and build.can_plan:
        message = "The cells' people come " + by_reader(
            "from snapshot/hexes.parquet, and not from zones.csv.",
            "from public data that was fetched earlier, and not from your zones.",
        )
        yield Note("cells_not_from_zones", message)
    if cells.size_field != "pop":
        message = f"The zones give no residents, so {FIELDS[cells.size_field].label} stands in."
        yield Note("no_population", message)
    shops = shops_among(build.tables["competitors"], build.settings.screening)
    if (outside := shops.num_rows - int(cells.values["n_shops"].sum())) > 0:
        message = f"Shops in no cell, which are not counted: {outside:,} of {shops.num_rows:,}."
        yield Note("shops_outside_cells", message)
    if study.target in ("n_indep", "n_chain") and (unmarked := shops["chain"].null_count):
        message = (
            "Shops "
            + by_reader("with no value for `chain`", "not marked as of a chain or not")
            + f", which count as independent: {unmarked:,}."
        )
        yield Note("chains_unknown", message)
