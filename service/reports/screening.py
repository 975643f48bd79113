"""The screening report: where to scout, how far the methods agree, and how far to trust them."""

from collections.abc import Mapping

from candy_engine import limits
from candy_engine.screening.screen import Method
from candy_engine.screening.study import METHOD_NAMES, ONE_OF
from service.agents import saved_runs
from service.agents.tracing.trace import retraced
from service.core.operation import Context
from service.core.requests import Request
from service.features.screening import presenter
from service.features.screening.operations.agreement import method_agreement
from service.features.screening.operations.hot_spots import hot_spots
from service.features.screening.operations.ranking import LookAlikes, Suitability, find_similar
from service.features.screening.operations.ranking import overlay_suitability as overlay
from service.features.screening.operations.validation import validate
from service.reports.drawing.charts import Scale
from service.reports.hex_maps import HexMaps
from service.reports.page import render

_MOST_RUNS = 25


def screening_report(
    market: str | None,
    context: Context,
    *,
    weights: Mapping[str, float | str] | None = None,
    top: int = 10,
    exclude_existing: bool = False,
    with_runs: bool = False,
) -> bytes:
    build = context.build(Request.parse({"market": market}))
    every = {"market": market, "top_n": limits.HEXES}
    weighted = every | {"weights": weights}
    agreement = method_agreement(weighted, context)
    listed = {"top_n": top, "exclude_existing": exclude_existing}
    areas = method_agreement(weighted | listed, context).hexes
    rankings: dict[Method, Suitability | LookAlikes] = {
        method: overlay(weighted, context)
        if method == "overlay"
        else find_similar(every | {"engine": method}, context)
        for method in agreement.methods
    }
    spots = [hot_spots(weighted, context)]
    # The engines run only where there are shops, which validation needs too.
    validation = None
    if len(rankings) > 1:
        validation = validate({"market": market, "weights": weights, "list_cells": True}, context)
        spots.append(hot_spots(every | {"field": validation.target}, context))
    trials = validation.methods if validation else []
    leads = [
        (one.difference or 0) + side * (one.standard_error or 0)
        for one in trials
        for side in (-1, 1)
        if one.method != "random"
    ]
    results = [agreement, *rankings.values(), *spots, *filter(None, [validation])]
    runs, unreadable = saved_runs.load_all() if with_runs else ([], [])
    runs = [run for run in runs if build.folder.name in run.markets]
    return render(
        "screening.html",
        market=agreement.names.market,
        trade=build.settings.trade.name,
        build=build.id,
        words=presenter,
        names=METHOD_NAMES,
        a_shop=ONE_OF[build.settings.screening.target],
        maps=HexMaps(build),
        agreement=agreement,
        areas=areas,
        exclude_existing=exclude_existing,
        rankings=rankings,
        scored={name: {cell.h3: cell for cell in one.hexes} for name, one in rankings.items()},
        spots=spots,
        validation=validation,
        lead_scale=Scale(leads),
        runs=[retraced(run) for run in runs[:_MOST_RUNS]],
        older_runs=len(runs[_MOST_RUNS:]),
        unreadable_runs=len(unreadable),
        caveats=dict.fromkeys(note for one in results for note in one.caveats),
        sources=dict.fromkeys(note for one in results for note in one.sources),
    )
