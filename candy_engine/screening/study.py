"""What a screening looks at: the fields of a cell, and a market's choice among them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from candy_engine.errors import InputError, check_range, unknown
from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader

USUAL_RESOLUTION = 7
Preference = Literal["high", "low"]


class Field(NamedTuple):
    label: str
    log: bool = False
    """A long-tailed amount, which is compared as log(1 + x) and taken as 0 where unknown."""
    prefer: Preference = "high"


FIELDS = {
    "pop": Field("residents", log=True),
    "pop_density_km2": Field("residents per km²", log=True),
    "households": Field("households", log=True),
    "demand": Field("demand", log=True),
    "med_hh_income": Field("household income"),
    "share_25_34": Field("share aged 25-34"),
    "child_share": Field("share under 18"),
    "foreign_born_share": Field("share born abroad"),
    "no_vehicle_share": Field("share with no vehicle"),
    "jobs": Field("jobs", log=True),
    "n_places": Field("other places", log=True),
    "n_shops": Field("shops", prefer="low"),
    "n_indep": Field("independent shops", prefer="low"),
    "n_chain": Field("chain shops", prefer="low"),
    "n_stores": Field("our stores", prefer="low"),
    "n_shops_ring1": Field("shops in and around", prefer="low"),
}
ONE_OF = {
    "n_shops": "a shop",
    "n_indep": "an independent shop",
    "n_chain": "a chain shop",
    "n_stores": "a store of ours",
}
"""What each count of shops counts."""
SHOP_COUNTS = tuple(ONE_OF)
FROM_SHOPS = (*SHOP_COUNTS, "n_shops_ring1")
DISPLAY_ONLY = "dist_nearest_shop_km"


METHOD_NAMES = {
    "random": "Random",
    "population": "Population alone",
    "overlay": "Weighted overlay",
    "open": "Look-alikes",
    "learned": "Learned model",
    "embeddings": "Embeddings",
}
_LABELS = {name: field.label for name, field in FIELDS.items()} | {
    DISPLAY_ONLY: "km to the nearest shop",
    **{name: said.lower() for name, said in METHOD_NAMES.items()},
}


def subject_name(name: str) -> str:
    """A method or a field at the start of a sentence. A method has one name for every reader."""
    return METHOD_NAMES.get(name) or field_label(name, first=True)


def field_label(name: str, *, first: bool = False) -> str:
    """A field or a method in a message. `first` is for the start of a sentence."""
    said = _LABELS.get(name) or plain_name(name)
    return by_reader(name, said[0].upper() + said[1:] if first else said)


def field_name(typed: str, known: Iterable[str] = FIELDS) -> str:
    """A field's own spelling, from snake_case or camelCase."""
    names = {_plain(name): name for name in known}
    if _plain(typed) in names:
        return names[_plain(typed)]
    if _plain(typed) == _plain(DISPLAY_ONLY):
        raise InputError(
            by_reader(f"{DISPLAY_ONLY} is for", "The distance to the nearest shop is for")
            + " display only: it gives away where the shops are, so a score that used it could"
            " not be validated. "
            + by_reader("Use n_shops_ring1.", "Use the shops in and around a cell.")
        )
    raise unknown("field", typed, names.values(), field_label)


def _plain(name: str) -> str:
    return re.sub(r"[_\s]", "", name.lower())


class Criterion(NamedTuple):
    weight: float
    prefer: Preference
    log: bool

    @classmethod
    def of(cls, name: str, weight: float) -> "Criterion":
        """A criterion with its field's default direction and scale."""
        return cls(weight, FIELDS[name].prefer, FIELDS[name].log)


def _usual_criteria() -> dict[str, Criterion]:
    weights = {"pop_density_km2": 0.5, "med_hh_income": 0.25, "n_shops_ring1": 0.25}
    return {name: Criterion.of(name, weight) for name, weight in weights.items()}


@dataclass(frozen=True, kw_only=True)
class Study:
    """A market's screening settings. A field that the market has no values for is skipped."""

    resolution: int = USUAL_RESOLUTION
    target: str = "n_indep"
    """The shops whose cells a good ranking puts first."""
    criteria: Mapping[str, Criterion] = field(default_factory=_usual_criteria)
    features: tuple[str, ...] = ("pop", "pop_density_km2", "share_25_34", "med_hh_income")
    learned_features: tuple[str, ...] = ("jobs", "n_places")
    """What `learned` reads besides `features`."""
    min_pop: float | None = None
    min_land_km2: float | None = None

    def __post_init__(self) -> None:
        check_range("resolution", self.resolution, 3, 10)
        if self.target not in SHOP_COUNTS:
            raise unknown("target", self.target, SHOP_COUNTS)
        if not any(criterion.weight > 0 for criterion in self.criteria.values()):
            raise InputError("At least one screening criterion needs a weight above 0.")
        if not self.features:
            raise InputError("Screening needs at least one feature.")
        for name in (*self.features, *self.learned_features):
            if name in FROM_SHOPS:
                raise InputError(
                    f"{name} cannot be a feature: look-alikes would be found by the very shops"
                    " that they are meant to predict."
                )

    def floors(self, resolution: int) -> tuple[float, float]:
        """The residents and the km² of land under which the overlay screens a cell out."""
        shrink = 7.0 ** min(USUAL_RESOLUTION - resolution, 0)  # a cell has seven children
        # Cells that had to be coarser than was asked for are wider, by the root of that each step.
        shrink *= 7.0 ** (max(min(self.resolution, USUAL_RESOLUTION) - resolution, 0) / 2)
        return (
            500 * shrink if self.min_pop is None else self.min_pop,
            1 * shrink if self.min_land_km2 is None else self.min_land_km2,
        )
