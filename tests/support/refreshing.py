"""A live build's downloads, with or without the slower steps that make a warehouse of them."""

from service.core.builds import current_build
from warehouse.build.run import BuildRun
from warehouse.build.steps import SOURCES, run_steps
from warehouse.market.edits import latest
from warehouse.market.inputs import Inputs, read_inputs
from warehouse.sources.refresh import Refresh
from warehouse.tables.extracts import caveats_of, not_fetched


def refreshed(market):
    """The files of a folder, or of `Inputs`, as a live build would leave them."""
    inputs = market if isinstance(market, Inputs) else read_inputs(market)
    refresh = Refresh(inputs)
    for step in SOURCES:
        refresh.fetch(step.name.removeprefix("source_"))
    return inputs.changed(refresh.files())


def built_live(folder, **options):
    """A whole live build, without Dagster, which takes seconds to record a run."""
    with BuildRun(folder, live=True, **options) as run:
        for _ in run_steps(run):
            pass
    return current_build(latest(folder), print)


def causes(inputs):
    return "\n".join(gap["cause"] for gap in not_fetched(inputs))


def caveats(inputs):
    found = caveats_of(inputs, "zones") + caveats_of(inputs, "competitors")
    return {caveat["code"]: caveat["message"] for caveat in found}
