"""The saved runs of `candy ask` that a report shows, traced afresh."""

import json
from typing import NamedTuple

from service.agents import saved_runs
from service.agents.tracing.trace import retraced
from service.agents.transcript import ToolCall, Transcript
from warehouse.build.published import Build

MOST_RUNS = 25


class SavedRuns(NamedTuple):
    shown: list[Transcript]
    """The newest first."""
    older: int = 0
    unreadable: int = 0


def runs_of(build: Build) -> SavedRuns:
    runs, unreadable = saved_runs.load_all()
    own = [run for run in runs if build.folder.name in run.markets]
    return SavedRuns(list(map(retraced, own[:MOST_RUNS])), len(own[MOST_RUNS:]), len(unreadable))


def as_json(call: ToolCall) -> str:
    return json.dumps(
        call.model_dump(include={"arguments", "result"}), indent=1, ensure_ascii=False
    )
