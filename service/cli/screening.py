"""`candy screen` and the other readable commands on hexagons."""

from typing import Annotated, Literal

from cyclopts import Parameter

from service.cli import screening_views as views
from service.cli.app import app
from service.cli.call import report
from service.cli.options import NO_OUTPUT, Output, Weights, parse_weights, split_commas

Engine = Literal["open", "learned", "embeddings"]
Top = Annotated[
    int | None, Parameter(name=["--top-n", "--top"], help="How many cells to list. Default: 10.")
]
Unserved = Annotated[bool, Parameter(help="Leave out the cells that have such a shop already.")]


@app.command
def screen(
    *,
    weights: Weights = None,
    top_n: Top = None,
    exclude_existing: Annotated[
        bool,
        Parameter(
            name=["--exclude-existing", "--exclude-existing-independents"],
            help="Leave out the cells that have an independent shop already.",
        ),
    ] = False,
    flags: Output = NO_OUTPUT,
) -> None:
    """Areas to scout, by weighted criteria. It needs no stores or sales."""
    own = {"top_n": top_n, "exclude_existing_independents": exclude_existing}
    report("overlay_suitability", flags, views.suitability, weights=parse_weights(weights), **own)


@app.command
def similar(
    *cells: str,
    engine: Engine | None = None,
    top_n: Top = None,
    exclude_existing: Unserved = False,
    flags: Output = NO_OUTPUT,
) -> None:
    """Areas like some others, or like those that have a shop.

    Parameters
    ----------
    cells
        H3 ids. Default: every cell with one of the market's target shops.
    engine
        open is a cosine on public features, learned a regression on them, and embeddings a cosine
        on imported vectors. Default: open.
    """
    own = {"engine": engine, "top_n": top_n, "exclude_existing": exclude_existing}
    report("find_similar", flags, views.look_alikes, query=split_commas(list(cells)), **own)


@app.command(name="hex")
def profile(
    cell: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    weights: Weights = None,
    query: list[str] | None = None,
    flags: Output = NO_OUTPUT,
) -> None:
    """One hexagon's people, shops and scores.

    Parameters
    ----------
    cell
        Its H3 id, or a point in it as LAT,LON.
    query
        The H3 cells that the look-alike scores go by. Default: those with a shop.
    """
    lat, comma, lon = cell.partition(",")
    where = {"lon": lon.strip(), "lat": lat.strip()} if comma else {"h3": cell}
    own = {"weights": parse_weights(weights), "query": split_commas(query or [])}
    report("hex_profile", flags, views.profile, **own, **where)


@app.command
def hot_spots(
    field: str | None = None,
    /,
    *,
    weights: Weights = None,
    top_n: Top = None,
    flags: Output = NO_OUTPUT,
) -> None:
    """Where high values of a score or a field cluster.

    Parameters
    ----------
    field
        overlay, an engine, or a field such as n_indep. Default: overlay.
    """
    report(
        "hot_spots", flags, views.spots, field=field, weights=parse_weights(weights), top_n=top_n
    )


@app.command
def validate(
    method: str | None = None, /, *, weights: Weights = None, flags: Output = NO_OUTPUT
) -> None:
    """How well each screening method finds shops that were hidden from it.

    Parameters
    ----------
    method
        random, population, overlay, open, learned or embeddings. Default: all.
    """
    report("validate", flags, views.validation, method=method, weights=parse_weights(weights))


@app.command
def agreement(
    *methods: str,
    weights: Weights = None,
    top_n: Top = None,
    exclude_existing: Unserved = False,
    flags: Output = NO_OUTPUT,
) -> None:
    """How far the screening methods agree, and the areas that most of them favour.

    Parameters
    ----------
    methods
        Those to compare. Default: the overlay and every engine.
    """
    own = {"weights": parse_weights(weights), "top_n": top_n, "exclude_existing": exclude_existing}
    report("method_agreement", flags, views.agreement, methods=split_commas(list(methods)), **own)
