"""A Dagster instance for runs that no UI will show.

Writing each event to SQLite, and reading it back for lineage, would take most of a build's time.
"""

from collections.abc import Sequence
from typing import Any

import dagster as dg
from dagster._core.instance import InstanceType
from dagster._core.launcher.sync_in_memory_run_launcher import SyncInMemoryRunLauncher
from dagster._core.run_coordinator import DefaultRunCoordinator
from dagster._core.storage.event_log import InMemoryEventLogStorage
from dagster._core.storage.noop_compute_log_manager import NoOpComputeLogManager
from dagster._core.storage.root import TemporaryLocalArtifactStorage
from dagster._core.storage.runs import InMemoryRunStorage

PARTITION = "this"


class Events(InMemoryEventLogStorage):
    """Keeps only what the failed checks said."""

    def __init__(self) -> None:
        super().__init__()
        self.problems: list[str] = []

    def store_event(self, event: dg.EventLogEntry) -> None:
        if event.dagster_event_type is dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            check = event.get_dagster_event().asset_check_evaluation_data
            if not check.passed:
                self.problems.append(str(check.metadata["problems"].value))

    def get_asset_records(self, *_: Any, **__: Any) -> Sequence[Any]:
        return []

    def _get_event_records(self, *_: Any, **__: Any) -> Sequence[Any]:
        return []

    def get_dynamic_partitions(self, partitions_def_name: str) -> Sequence[str]:
        return [PARTITION]

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        return partition_key == PARTITION


def unrecorded(events: Events) -> dg.DagsterInstance:
    return dg.DagsterInstance(
        instance_type=InstanceType.EPHEMERAL,
        local_artifact_storage=TemporaryLocalArtifactStorage(),  # type: ignore[no-untyped-call]
        run_storage=InMemoryRunStorage(),
        event_storage=events,
        compute_log_manager=NoOpComputeLogManager(),
        run_coordinator=DefaultRunCoordinator(),
        run_launcher=SyncInMemoryRunLauncher(),
        settings={"telemetry": {"enabled": False}},
    )
