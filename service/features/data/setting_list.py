"""The settings that an analyst would change, and what each is called."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from candy_engine.analysis.cash_terms import CashTerms
from candy_engine.model.trade import RANGES, Assumptions
from candy_engine.plain_names import label
from warehouse.market.settings import Settings

Kind = Literal["money", "share", "number", "choice", "list", "text"]
Choices = Mapping[str, str]


class Known(NamedTuple):
    key: str
    label: str
    kind: Kind
    meaning: str
    default: object = None
    """What stands when the market gives none, where the settings' own model does not say."""
    choices: Choices | None = None
    """Of a choice, all that it takes; of a list, some that it might. Each has its label."""


class Group(NamedTuple):
    id: str
    label: str
    settings: list[Known]
    is_advanced: bool = False


_YES_OR_NO = {"true": "Yes", "false": "No"}
# Some of Overture's categories of shop. It has about 2,000, and any of them may be typed.
_CATEGORIES = """
auto_parts_and_supply_store bakery bank_credit_union bar barber beauty_salon bicycle_shop
bookstore brewery bubble_tea burger_restaurant butcher_shop cafe candy_store car_wash
chicken_restaurant chocolatier clothing_store coffee_shop convenience_store day_care_preschool
dentist department_store discount_store donuts dry_cleaning electronics eyewear_and_optician
fast_food_restaurant florist furniture_store gas_station gift_shop grocery_store gym hair_salon
hardware_store health_food_store home_improvement_store ice_cream_shop jewelry_store laundromat
liquor_store mattress_store mexican_restaurant mobile_phone_store nail_salon nursery_and_gardening
pet_store pharmacy pizza_restaurant restaurant sandwich_shop shoe_store smoothie_juice_bar
sporting_goods supermarket thrift_store tire_dealer_and_repair tobacco_shop toy_store
urgent_care_clinic veterinarian yoga_studio
"""
_CATEGORY_NAMES = [name.replace("_", " ") for name in _CATEGORIES.split()]
_KINDS: dict[str, Kind] = {
    "base_spend": "money",
    "critical_mass": "share",
    "specialty_affinity": "share",
}
_OF_SEGMENTS = ("trade.assumptions.critical_mass", "trade.assumptions.specialty_affinity")
_BUSINESS = [
    Known("title", "Title", "text", "What the market is called in results and reports."),
    Known("trade.name", "Trade", "text", "What you sell, in a word or two."),
    Known(
        "trade.margin",
        "Gross margin",
        "share",
        "The share of sales left after the cost of goods. Profit and payback need it.",
    ),
]
_FINANCE = [
    Known(
        "finance.discount_rate",
        "Discount rate",
        "share",
        "The return a year that an investment must beat.",
        CashTerms.discount_rate,
    ),
    Known(
        "finance.horizon_years",
        "Years that count",
        "number",
        "How many years of cash flow a net present value adds up.",
        CashTerms.horizon_years,
    ),
    Known(
        "finance.tax_rate", "Tax rate", "share", "On profit less write-offs.", CashTerms.tax_rate
    ),
    Known(
        "trade.growth",
        "Growth of demand",
        "share",
        "A year. Left empty, it is learned from the sales history, or else is 0.",
    ),
    Known(
        "finance.cost_growth",
        "Growth of costs",
        "share",
        "Of running costs and rent, a year. Left empty, it follows a learned growth.",
    ),
]
_COMPETITORS = [
    Known(
        "competitors.source",
        "Public source of competitors",
        "choice",
        "Where a refresh looks for them.",
        choices={"overture": "Overture Maps", "overpass": "OpenStreetMap"},
    ),
    Known(
        "competitors.categories",
        "Kinds of competitor",
        "list",
        "The categories of Overture Maps that a refresh fetches.",
        choices={name: name.capitalize() for name in _CATEGORY_NAMES},
    ),
    Known(
        "competitors.osm_tags",
        "OpenStreetMap tags",
        "list",
        "What a refresh fetches from OpenStreetMap, such as shop=bakery.",
    ),
    Known(
        "competitors.excluded_names",
        "Names to leave out",
        "list",
        "Shops with any of these in their name do not count. Our own stores never do.",
    ),
    Known("competitors.chains", "Known chains", "list", "Names that mark a shop as a chain's."),
    Known(
        "trade.competitor_size",
        "Usual size of a competitor",
        "number",
        "For one whose row gives none. A usual store of ours is 1.",
    ),
]
_AREA = [
    Known("area.states", "States", "list", "Whole states in which we may open."),
    Known("area.counties", "Counties", "list", "Counties in which we may open, such as Polk, IA."),
    Known("area.around.km", "Radius", "number", "How far the area runs from its middle, in km."),
    Known(
        "travel.reference_speed",
        "Driving speed",
        "number",
        "Turns minutes into distance and back, in km an hour.",
    ),
    Known(
        "privacy.geocode",
        "Look up addresses online",
        "choice",
        "Whether addresses may be sent to an outside geocoder to find their points.",
        choices={"": "Ask each time", **_YES_OR_NO},
    ),
]


def _of_format(name: str, settings: Settings | None) -> list[Known]:
    key = f"formats.{name}"
    found = [
        Known(f"{key}.cost", "Cost to open", "money", "The capital that one new store takes."),
        Known(
            f"{key}.running_cost",
            "Running cost",
            "money",
            "A year, for staff and all else but goods and rent.",
        ),
        Known(
            f"{key}.rent",
            "Rent",
            "money",
            "A year, for a site that states none. Left empty, it is our stores' median.",
        ),
        Known(f"{key}.size", "Size", "number", "How strongly it pulls. A usual store is 1."),
    ]
    trade = settings.trade if settings else None
    if trade and not (trade.other_categories or trade.segments):
        return found
    names = [trade.category, *trade.other_categories] if trade else []
    choices = {one: one.capitalize() for one in names}
    choices |= {"segments": "The specialties of its segments"} if trade and trade.segments else {}
    meaning = "The categories that it sells."
    return [*found, Known(f"{key}.carries", "Carries", "list", meaning, names[:1], choices)]


def _assumptions() -> Iterator[Known]:
    for name, known in RANGES.items():
        kind, default = _KINDS.get(name, "number"), getattr(Assumptions, name)
        yield Known(f"trade.assumptions.{name}", label(name), kind, known.meaning, default)


def groups_of(settings: Settings) -> list[Group]:
    """Without the settings that would have no effect on this market."""
    by_tags = settings.competitors.source == "overpass"
    idle = {"competitors.categories" if by_tags else "competitors.osm_tags"}
    idle |= set() if settings.trade.segments else {*_OF_SEGMENTS}
    idle |= set() if settings.area.around else {"area.around.km"}
    groups = [
        Group("business", "The business", _BUSINESS),
        *(
            Group(f"formats.{name}", f"Store format: {name}", _of_format(name, settings))
            for name in settings.formats
        ),
        Group("finance", "Finance", _FINANCE, is_advanced=True),
        Group("competitors", "Competitors", _COMPETITORS, is_advanced=True),
        Group("shoppers", "How people shop", list(_assumptions()), is_advanced=True),
        Group("area", "Area, travel and privacy", _AREA, is_advanced=True),
    ]
    return [one._replace(settings=[s for s in one.settings if s.key not in idle]) for one in groups]


def known_setting(key: str) -> Known | None:
    """Its label stands alone: a format's setting names the format."""
    steps = key.split(".")
    if steps[0] == "formats" and len(steps) == 3:
        for one in _of_format(steps[1], None):
            if one.key == key:
                return one._replace(label=f"{one.label} ({steps[1]})")
    every = (*_BUSINESS, *_FINANCE, *_COMPETITORS, *_AREA, *_assumptions())
    return next((one for one in every if one.key == key), None)


def label_of(key: str) -> str:
    """Of any key, also one that no form offers."""
    if known := known_setting(key):
        return known.label
    first, *rest = key.replace("_", " ").split(".")
    if first == "formats" and len(rest) == 1:
        return f"Store format {key.partition('.')[2]}"
    if first == "impacts" and len(rest) == 2:
        return f"Impact of store {rest[0]} on store {rest[1]}"
    return " ".join(rest if first == "trade" and rest else [first, *rest]).capitalize()
