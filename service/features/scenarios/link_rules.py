"""The rules of a plan, and the settings of whitespace, as a link holds them."""

from collections.abc import Callable
from typing import Any, Literal

from candy_engine.errors import InputError, unknown
from service.core.requests import CapacityOption, ScenarioRequest
from service.core.results import Part, if_given
from service.features.planning.operations.plan import SitesRequest
from service.features.planning.requests import By, Effort, MinIndex, labels_of
from service.features.sites.own_sites import OwnSite, site_rows
from warehouse.build.published import Build
from warehouse.market.checked import Checked

Drop = Callable[[object, object], None]
"""Is told of a part that cannot be used, and why."""


class GivenRules(Part):
    """Further arguments for `find_sites`. Those that the link does not set are left out."""

    # Sites are named by the candidates' ids, so the candidates are read first.
    candidates: list[OwnSite] | None = if_given()
    imported_candidates: bool | None = if_given()
    types: list[str] | None = if_given()
    costs: dict[str, float] | None = if_given()
    max_stores: dict[str, int] | None = if_given()
    require: list[str] | None = if_given()
    exclude: list[str] | None = if_given()
    max_picks: int | None = if_given()
    min_gain: float | None = if_given()
    min_spacing_km: float | None = if_given()
    max_store_loss: float | None = if_given()
    may_close: Literal["any"] | list[str] | None = if_given()
    keep_open: list[str] | None = if_given()
    min_closures: int | None = if_given()
    max_closures: int | None = if_given()
    capacity_options: list[CapacityOption] | None = if_given()
    imported_capacity_options: bool | None = if_given()
    yearly_budgets: list[float] | None = if_given()
    hurdle_rate: float | None = if_given()
    open_in_territories: Literal["any"] | list[str] | None = if_given()
    effort: Effort | None = if_given()
    method: Literal["best", "greedy"] | None = if_given()


class GivenRoom(Checked):
    """Further arguments for `whitespace`."""

    by: By | None = if_given()
    min_index: MinIndex | None = if_given()


def rules_of(given: dict[str, Any], build: Build, drop: Drop) -> GivenRules | None:
    """Without whatever this build does not know. Rules that conflict stay, for the plan to name."""
    for name in sorted(given.keys() - GivenRules.model_fields.keys()):
        drop(name, unknown("rule", name, GivenRules.model_fields))
    kept: dict[str, Any] = {}
    for name in GivenRules.model_fields:
        if given.get(name) is None:
            continue
        try:
            value = getattr(SitesRequest.parse({name: given[name]}), name)
            value = _usable(name, value, _Known(build, kept), drop)
        except InputError as error:
            drop({name: given[name]}, error)
        else:
            if value is not False and value not in ([], {}):
                kept[name] = value
    if "may_close" not in kept:
        for name in sorted(kept.keys() & {"min_closures", "max_closures"}):
            drop({name: kept.pop(name)}, "No store may close.")
    return GivenRules(**kept) if kept else None


class _Known:
    """Each method refuses what the build does not have."""

    def __init__(self, build: Build, rules: dict[str, Any]) -> None:
        self.build = build
        self._stores = dict.fromkeys(build.tables["stores"]["id"].to_pylist())
        self._rules = rules
        self._own: dict[str, None] | None = None

    def format(self, name: str) -> None:
        self.build.market.trade.format_index(name)

    def store(self, id_: str) -> None:
        if id_ not in self._stores:
            raise unknown("store", id_, self._stores)

    def owner(self, name: str) -> None:
        self.build.market.territories.owner_named(name)

    def capacity(self, option: CapacityOption) -> None:
        ScenarioRequest.parse({"add_capacity": [option.model_dump()]}).outcome(self.build)

    def candidate(self, site: OwnSite) -> None:
        if site.type:
            self.format(site.type)

    def site(self, label: str) -> None:
        if self._rules.keys() & {"candidates", "imported_candidates"}:
            if self._own is None:
                rows = site_rows(self._rules.get("candidates"), self.build)
                self._own = dict.fromkeys(row["id"] for row in rows)
            if label not in self._own:
                raise unknown("candidate", label, self._own)
        elif label not in self.build.zones.row_of:
            name, at, geoid = label.partition("@")
            self.build.zones.row(geoid if at else label)
            self.format(name)


def _usable(name: str, value: Any, known: _Known, drop: Drop) -> Any:
    if name in ("require", "exclude"):
        value = labels_of(value)
    elif name == "candidates":
        value = [s.model_copy(update={"id": s.id or f"site-{n}"}) for n, s in enumerate(value, 1)]
    elif name.startswith("imported_") and value:
        table = name.removeprefix("imported_")
        if not known.build.tables[table].num_rows:
            raise InputError(f"This market has no {table.replace('_', ' ')}.")
    checks: dict[str, Callable[[Any], None]] = {
        **dict.fromkeys(("types", "costs", "max_stores"), known.format),
        **dict.fromkeys(("require", "exclude"), known.site),
        **dict.fromkeys(("may_close", "keep_open"), known.store),
        "candidates": known.candidate,
        "capacity_options": known.capacity,
        "open_in_territories": known.owner,
    }
    if name not in checks or value == "any":
        return value
    usable = []
    for item in value:
        try:
            checks[name](item)
        except InputError as error:
            drop({name: item if isinstance(item, str) else item.name}, error)
        else:
            usable.append(item)
    return {key: value[key] for key in usable} if isinstance(value, dict) else usable
