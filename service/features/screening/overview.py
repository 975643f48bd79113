"""What `describe_market` says of a market's screening."""

from contextlib import suppress

from candy_engine.errors import InputError
from candy_engine.screening.screen import Engine, Method
from candy_engine.screening.study import FIELDS
from service.core.results import Part
from service.features.screening.cache import screen_of
from service.features.screening.models import WeightedCriterion, weighted_criteria
from warehouse.build.published import Build


class Screening(Part):
    cells: int
    resolution: int
    target: str
    """The field that counts the shops which look-alikes and validation go by."""
    target_label: str
    shops: int
    criteria: list[WeightedCriterion]
    """The overlay's own."""
    fields: dict[str, str]
    """The labels of those that have values here. Any can be weighed, or tested for hot spots."""
    engines: list[Engine]
    methods: list[Method]
    """Those that can rank cells with no query. The engines need shops for that."""


def screening_of(build: Build) -> Screening:
    screen, criteria = screen_of(build), []
    with suppress(InputError):  # criteria with no values are for the overlay to complain of
        criteria = weighted_criteria(screen)
    return Screening(
        cells=len(screen.cells),
        resolution=screen.cells.resolution,
        target=screen.study.target,
        target_label=FIELDS[screen.study.target].label,
        shops=screen.shops,
        criteria=criteria,
        fields={name: field.label for name, field in FIELDS.items() if screen.cells.has(name)},
        engines=screen.engines,
        methods=screen.methods,
    )
