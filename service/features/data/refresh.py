"""A live build for a caller who is watching: what it will fetch, and how far it is."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from candy_engine.errors import InputError
from candy_engine.progress import Progress, report, retold
from warehouse.build.run import BuildRun
from warehouse.build.steps import SOURCES, STEPS, run_steps
from warehouse.market.home import MarketFolder
from warehouse.market.inputs import READY_MADE_CELLS, Inputs
from warehouse.market.reuse import reusing
from warehouse.sources import hosts
from warehouse.sources.counties import counties_to_fetch
from warehouse.sources.http import Source, SourceError
from warehouse.sources.places import names_competitors

_STAGES = {
    "source_boundaries": "Fetching the outlines of tracts",
    "source_acs": "Fetching people and incomes",
    "source_blocks": "Fetching census blocks",
    "source_places": "Fetching competitors",
    "source_pop_2019": "Fetching the population of 2019",
    "source_jobs": "Fetching jobs",
}


class Fetch(NamedTuple):
    what: str
    holder: str
    source: Source
    is_competitors: bool = False

    @property
    def host(self) -> str:
        """A mirror's, if one is set. The rest of its address may hold a password."""
        with suppress(ValueError):
            return (
                urlsplit(os.environ.get(self.source.setting) or self.source.default_url).hostname
                or ""
            )
        return ""


def fetches_of(inputs: Inputs) -> Iterator[Fetch]:
    """All that a refresh can fetch for this market."""
    if inputs.settings.competitors.source == "overture":
        yield Fetch("Competitors", "Overture Maps", hosts.OVERTURE, is_competitors=True)
    else:
        yield Fetch("Competitors", "OpenStreetMap", hosts.OVERPASS, is_competitors=True)
    if "zones.csv" not in inputs.files:
        yield Fetch("Tracts, people and incomes", "the US Census Bureau", hosts.SUMMARY_FILE)
        yield Fetch("Jobs", "the US Census Bureau", hosts.LODES)


def wanted_fetches(inputs: Inputs, *, competitors_only: bool) -> list[Fetch]:
    check_area(inputs)
    if competitors_only and not can_skip_census(inputs):
        raise InputError("This market needs its census tracts too, so fetch everything.")
    is_wanted = {True: names_competitors(inputs.settings.competitors), False: not competitors_only}
    if not (found := [one for one in fetches_of(inputs) if is_wanted[one.is_competitors]]):
        raise InputError("Choose the kinds of competitor to fetch.")
    return found


def can_skip_census(inputs: Inputs) -> bool:
    """A market of ready-made cells has no zones around which to look for shops."""
    return READY_MADE_CELLS not in inputs.files or "zones.csv" in inputs.files


def check_area(inputs: Inputs) -> None:
    if "zones.csv" not in inputs.files:
        counties_to_fetch(inputs.settings)


def check_reachable(fetches: list[Fetch]) -> None:
    """With no network, every source's retries together would take minutes to say so."""
    causes = []
    for fetch in fetches:
        report(lambda: Progress("Reaching the public sources", 0))
        try:
            with fetch.source.request(""):
                return
        except SourceError as error:
            if error.status:  # it answered, if only to say that its front page is not for us
                return
            causes.append(str(error))
    holders = " or ".join(dict.fromkeys(fetch.holder for fetch in fetches))
    advice = "Check the connection and try again, or load your own list of competitors."
    said = f"Could not reach {holders}, so nothing was changed. {advice}"
    raise InputError("\n".join([said, *dict.fromkeys(causes)]))


def refresh(folder: MarketFolder, *, accept_drop: bool, competitors_only: bool) -> list[str]:
    """Fetch, build and publish. If figures fell sharply, it gives those and changes nothing.

    The market is locked only once the downloads are done.
    """
    run = BuildRun(folder, live=True, accept_drop=accept_drop, competitors_only=competitors_only)
    with reusing(), run:
        results = run_steps(run)
        for at, step in enumerate(STEPS):
            now = Progress("Building the market", at / len(STEPS))
            if step in SOURCES:
                now = Progress(_STAGES[step.name], 0)
            report(partial(Progress, *now))
            # A download goes by its file's name, which means nothing to the reader.
            with retold(partial(_as_part_of, now)):
                result = next(results)
            if step.name == "snapshot" and not result.passed:
                return result.problems[:-1]  # the last is advice for the terminal
    return []


def _as_part_of(stage: Progress, inner: Progress) -> Progress:
    return stage._replace(done=stage.done or inner.done)
