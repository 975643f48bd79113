"""A sweep from start to end: the base plans, the cases still to run, and the summary."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import polars as pl

from candy_engine.errors import InputError, check_range
from candy_engine.model.outcome import run_market
from candy_engine.planning.plan import find_sites
from candy_engine.progress import step
from service.core.edge import edge_caveats
from service.core.formatting import counted
from service.core.notes import notes
from service.core.operation import Context
from service.core.rates import PlanCounts
from service.core.results import Note
from service.core.saved_fit.notes import CANNOT_RANK, fit_caveats
from service.core.saved_fit.reliability import can_rank, reliability_of
from service.core.workload import Workload
from service.features.planning.operations.plan import SitesRequest
from service.features.planning.sweep.cases import MOST_CASES, Varied, around, cases_of
from service.features.planning.sweep.folder import SweepFolder
from service.features.planning.sweep.solve import Case, packed, picks_of
from service.features.planning.sweep.workers import solved
from service.features.planning.workload import counts_of, plan_workload, workload_of


class Sweep:
    def __init__(
        self,
        requests: list[SitesRequest],
        context: Context,
        varied: Varied,
        samples: int | None,
        seed: int,
        out: Path | None,
    ) -> None:
        """One request for each market. With one market and nothing varied, everything varies."""
        self.cases: list[Case] = []
        self._markets: dict[str, bytes] = {}
        self._base_plans: dict[str, dict[str, Any]] = {}
        self._base_picks: list[dict[str, Any]] = []
        self.caveats: dict[str, list[Note]] = {}
        self._usual_case: dict[str, PlanCounts] = {}
        identity = hashlib.sha256()
        for request in requests:
            build = context.build(request)
            if (name := build.folder.name) in self._base_plans:
                raise InputError(f"Two of the markets are named {name!r}.")
            if not can_rank(build, outcome := request.outcome(build)):
                raise InputError(f"{name} has no plan to sweep. {CANNOT_RANK.message}")
            brief = request.brief(request.budget, build, outcome)
            vary_all = not varied and (len(requests) == 1 or samples is not None)
            changes = cases_of(around(outcome.assumptions) if vary_all else varied, samples, seed)
            check_range("The number of cases", len(changes) * len(requests), 1, MOST_CASES)
            farthest = max(one.get("max_km", outcome.assumptions.max_km) for one in changes)
            context.expect(plan_workload(outcome, brief))
            usual = fmean(one.get("max_km", outcome.assumptions.max_km) for one in changes)
            self._usual_case[name] = counts_of(outcome, brief, usual)
            with step(f"Planning {name} under its own assumptions", 0, 1):
                plan = find_sites(outcome, brief)
            wide = build.reaching(farthest, request.points())
            self._markets[name] = packed(wide.market)
            opened = run_market(build.market, outcome.assumptions, plan.scenario)
            self._base_plans[name] = {
                "unit": reliability_of(build).unit,
                "objective": brief.objective,
                "base_gain": plan.gain,
            }
            self.caveats[name] = [
                *notes(build, modelled=True)["caveats"],
                *fit_caveats(build, outcome),
                *edge_caveats(build, opened, None),
            ]
            self._base_picks += [pick | {"market": name} for pick in picks_of(plan, build.market)]
            for number, change in enumerate(changes):
                assumptions = replace(outcome.assumptions, **change)
                asked = (assumptions, outcome.scenario, brief)
                self.cases.append(Case(name, number, *asked, plan.scenario))
            settings = request.resolved(build.folder).model_dump_json(exclude={"market"})
            identity.update(f"{name} {build.id} {settings} {changes}".encode())
        sweep_id = identity.hexdigest()[:10]
        self.folder = SweepFolder(out or Path(f"candy-sweep-{sweep_id}"), sweep_id)

    def check_earlier(self, workers: int, scheduler: str | None) -> None:
        """Plan the folder's `earlier` cases again, and refuse it unless they are this sweep's."""
        again = [one for one in self.cases if (one.market, one.number) in self.folder.earlier]
        self.folder.adopt(solved(again, self._markets, workers, scheduler))

    def workload(self, workers: int) -> Workload | None:
        """That of the cases which the folder lacks, on so many processes."""
        if not (waiting := self._waiting()):
            return None
        plans = [self._usual_case[one.market] for one in waiting]
        work = workload_of(plans, waiting[0].brief, counted(len(plans), "plan"), "fewer cases")
        return work._replace(seconds=work.seconds / min(workers, len(plans)))

    def _waiting(self) -> list[Case]:
        return [one for one in self.cases if (one.market, one.number) not in self.folder.rows]

    def run(self, workers: int, scheduler: str | None) -> Iterator[None]:
        """Solve the cases that the folder lacks, yielding after each is saved."""
        for row in solved(self._waiting(), self._markets, workers, scheduler):
            self.folder.save(row)
            yield

    def finish(self) -> list[dict[str, Any]]:
        """Write the tables, and sum up each market."""
        tables = self.folder.finish(self._base_picks)
        summaries = []
        for market, base in self._base_plans.items():
            cases, areas = (tables[name].filter(market=market) for name in ("cases", "areas"))
            figures = cases.select(
                cases=pl.len(),
                failed=pl.col("error").count(),
                first_error=pl.col("error").drop_nulls().first(),
                base_plan_breaches=(~pl.col("base_plan_allowed")).sum(),
                lowest_gain=pl.col("base_plan_gain").min(),
                highest_gain=pl.col("base_plan_gain").max(),
                mean_regret=pl.col("regret").mean(),
                worst_regret=pl.col("regret").max(),
                mean_regret_share=pl.col("regret_share").mean(),
                worst_regret_share=pl.col("regret_share").max(),
            ).row(0, named=True)
            listed = areas.drop("market").to_dicts()
            summaries.append({"market": market, **base, **figures, "areas": listed})
        return summaries
