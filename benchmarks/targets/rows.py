"""The rows of the table: what each plans, and what it has to reach."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

SUBSTITUTIONS = (0.0, 0.4)


class Target(NamedTuple):
    seconds: float | None = None
    gap: float | None = None
    peak_bytes: float | None = None


@dataclass(frozen=True)
class Work:
    """One plan. With `request` it goes through the operation, and else through the engine."""

    market: str  # nation, dense, atlanta or fareway
    size: dict[str, float] = field(default_factory=dict)  # as benchmarks/cases.py takes it
    effort: str = "normal"
    substitution: float | None = None  # None keeps the market's own
    request: dict[str, Any] | None = None

    @property
    def needs(self) -> dict[str, str]:
        """The name by which to tell whether a release can plan it, and what that stands for."""
        if self.request is not None:
            return {"may_close": "network plans"}
        return {"substitution": "`substitution`"} if self.substitution else {}


class PlanRow(NamedTuple):
    name: str
    title: str
    work: Work
    target: Target = Target()
    tenth: dict[str, float] | None = None  # the size of a market a tenth as large
    tenfold: dict[str, float] | None = None  # or else of one ten times as large


_DENSE = {"zones": 1_000, "sites": 300, "picks": 25}
_DENSE5 = {"zones": 5_000, "sites": 1_000, "picks": 50}
_PLANS = [
    PlanRow(
        "nation", "The nation, 200 picks", Work("nation"), Target(8, 0.01, 1.5e9), {"share": 0.1}
    ),
    PlanRow(
        "thorough", "The nation at `thorough`", Work("nation", effort="thorough"), Target(60, 0.002)
    ),
    PlanRow(
        "dense",
        "Dense: 1,000 zones, 300 sites, 25 picks",
        Work("dense", _DENSE),
        Target(1, 0.01),
        tenfold=_DENSE | {"zones": 10_000},
    ),
    PlanRow(
        "dense5",
        "Dense: 5,000 zones, 1,000 sites, 50 picks",
        Work("dense", _DENSE5),
        Target(4, 0.02),
        _DENSE5 | {"zones": 500},
    ),
    PlanRow("atlanta", "Atlanta, $10M, warm", Work("atlanta"), Target(0.15)),
]

_FIVE = {"may_close": "any", "min_closures": 5, "max_closures": 5, "max_picks": 0}
_YEARS = {"may_close": "any", "yearly_budgets": ["750k"] * 3}
_OPTIONS = {"imported_capacity_options": True}
_NETWORKS: dict[str, tuple[str, dict[str, Any]]] = {
    "atlanta-options": ("$10M with capacity options", _OPTIONS),
    "atlanta-years": (
        "$4M a year for 3 years, with options and closures",
        _YEARS | _OPTIONS | {"yearly_budgets": ["4M"] * 3},
    ),
    "fareway-closures": ("the best five closures", _FIVE | {"objective": "profit"}),
    "fareway-750k": ("$750k a year for 3 years, with closures and moves", _YEARS),
    "fareway-1500k": ("the same with $1.5M a year", _YEARS | {"yearly_budgets": ["1.5M"] * 3}),
    "fareway-3000k": ("the same with $3M a year", _YEARS | {"yearly_budgets": ["3M"] * 3}),
    "fareway-cash": (
        "$750k a year, with ramp-up, growth and tax",
        _YEARS | {"ramp_up": [0.6, 0.8, 0.95], "growth": 0.02, "tax_rate": 0.25},
    ),
    "fareway-loss": ("$750k a year, with `max_store_loss` 0.1", _YEARS | {"max_store_loss": 0.1}),
}


def _network(name: str, title: str, request: dict[str, Any]) -> PlanRow:
    market = name.partition("-")[0]
    return PlanRow(name, f"{market.title()}, {title}", Work(market, request=request))


class CommandRow(NamedTuple):
    name: str
    title: str
    target: Target


GROUPS: dict[str, list[PlanRow] | list[CommandRow]] = {
    "plans": [
        row._replace(work=replace(row.work, substitution=substitution))
        for row in _PLANS
        for substitution in SUBSTITUTIONS
    ],
    "commands": [
        CommandRow("command", "`candy plan`, start to end", Target(1.2)),
        CommandRow("first", "The first plan after installing", Target(10)),
        CommandRow("import", "An import, until the next answer", Target(1.5)),
        CommandRow("setting", "A changed setting, until the next answer", Target(1.5)),
    ],
    "networks": [_network(name, *rest) for name, rest in _NETWORKS.items()],
}
ROWS = [row for rows in GROUPS.values() for row in rows]
NAMES = list(dict.fromkeys(["targets", *GROUPS, *(row.name for row in ROWS)]))


def named(names: list[str], substitution: float | None) -> list[PlanRow | CommandRow]:
    """In the table's order. A name is a row's or a group's, or `targets` for them all."""
    return [
        row
        for group, rows in GROUPS.items()
        for row in rows
        if {"targets", group, row.name} & set(names)
        and (group != "plans" or substitution in (None, row.work.substitution))
    ]
