"""`market.toml`: a market's area, trade and store formats."""

import re
import tomllib
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from candy_engine import limits
from candy_engine.errors import InputError, unknown
from candy_engine.model.learned import Learned
from candy_engine.model.trade import RANGES, WEEKS_A_YEAR, Assumptions, Format, Trade
from candy_engine.wording import labelled, named
from warehouse.market.area_settings import AreaSettings
from warehouse.market.checked import Checked
from warehouse.market.screening_settings import ScreeningSettings
from warehouse.market.source_settings import CompetitorSettings, SourceSettings
from warehouse.market.travel_settings import TravelSettings
from warehouse.readers.text import decode

FORMAT = 1
_RAMP_MONTHS = 60
_MOST_IMPACTS = 100
FIT_METHOD = 2  # raise it when saved fits should be made again

# Names appear in links and lists, whose separators they must not hold.
Name = Annotated[str, Field(pattern=r"^\w[\w -]*$", max_length=60)]
SegmentId = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=60)]
Substitution = Annotated[float, Field(ge=0, le=RANGES["substitution"].allowed[1])]


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _impacts(value: object) -> object:
    """By the id of a store that opened, the share of its sales that each neighbour lost."""
    form = (
        "An impact is written impacts.NEW.OLD=12%, with the ids of the store that opened and of the"
        " one that lost sales."
    )
    if not isinstance(value, dict) or not all(isinstance(own, dict) for own in value.values()):
        raise InputError(form)
    if sum(map(len, value.values())) > _MOST_IMPACTS:
        raise InputError(f"There may be at most {_MOST_IMPACTS} impacts.")
    for store, losses in value.items():
        for neighbour, loss in losses.items():
            key = f"impacts.{store}.{neighbour}"
            if isinstance(loss, dict):
                raise InputError(f"{form} Put an id with a dot in quotes, in the file itself.")
            if store == neighbour:
                raise InputError(f"{key} names one store twice. {form}")
            if type(loss) not in (int, float) or not 0 <= loss < 1:
                raise InputError(
                    f"{key} is {loss!r}. Give the share of its sales that {neighbour} lost, from 0"
                    " to under 1: 0.12 is 12%."
                )
    return value


class FormatSettings(Checked):
    cost: float
    running_cost: float = 0
    rent: float | None = None
    size: float = 1
    carries: Annotated[list[str] | None, BeforeValidator(_as_list)] = None


class TradeSettings(Checked):
    name: str = ""
    category: Name = "sales"
    other_categories: dict[Name, float] = Field(default_factory=dict)
    segments: dict[SegmentId, str] = Field(default_factory=dict)
    assumptions: dict[str, float] = Field(default_factory=dict)
    season: dict[str, float] = Field(default_factory=dict)
    ramp: dict[str, Annotated[float, Field(ge=0, le=9)]] = Field(default_factory=dict)
    growth: float | None = Field(None, ge=-0.9, le=0.99)
    demand_cv: float | None = Field(None, ge=0, le=10)
    min_km: float = Trade.min_km
    competitor_size: float = Trade.competitor_size
    reference_size: float | None = Field(None, gt=0)
    reference_income: float | None = None
    reference_child_share: float | None = None
    competitor_weight: float = Trade.competitor_weight
    demand_scale: float = Trade.demand_scale
    zone_spread: float = Trade.zone_spread
    worker_weight: float = Trade.worker_weight
    margin: float | None = Field(None, ge=0, le=1)


class FinanceSettings(Checked):
    discount_rate: float | None = Field(None, ge=0, lt=1)
    horizon_years: int | None = Field(None, ge=1, le=limits.HORIZON_YEARS)
    tax_rate: float | None = Field(None, ge=0, lt=1)
    cost_growth: float | None = Field(None, ge=-0.9, le=0.99)


class PrivacySettings(Checked):
    geocode: bool | None = None


class SavedFit(Checked):
    """What `apply_calibration` records of a fit. docs/calibration.md describes each key."""

    method: int = 1
    stores: int = Field(ge=1)
    median_error: float = Field(ge=0)
    baseline_median_error: float = Field(ge=0)
    narrow_lead: bool = False
    range_low: float = Field(ge=0)
    range_high: float = Field(ge=0)
    next_door_loss: float | None = None
    substitution_range: tuple[Substitution, Substitution] | None = None
    values: dict[str, float]
    before: dict[str, float]
    basis: dict[str, Literal["sales", "customers", "openings", "prior", "given"]] = Field(
        default_factory=dict
    )
    data: dict[str, str]
    options: dict[str, Any] | None = None
    held_out: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    learned: Learned = Field(default_factory=Learned)

    @property
    def beats_average(self) -> bool:
        return self.median_error < self.baseline_median_error


class Settings(Checked):
    format: int
    title: str = ""
    examples: list[Literal["chain", "spend"]] = Field(default_factory=list)
    area: AreaSettings = Field(default_factory=AreaSettings)
    trade: TradeSettings = Field(default_factory=TradeSettings)
    formats: dict[Name, FormatSettings]
    sources: SourceSettings = Field(default_factory=SourceSettings)
    competitors: CompetitorSettings = Field(default_factory=CompetitorSettings)
    travel: TravelSettings = Field(default_factory=TravelSettings)
    screening: ScreeningSettings = Field(default_factory=ScreeningSettings)
    finance: FinanceSettings = Field(default_factory=FinanceSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    impacts: Annotated[dict[str, dict[str, float]], BeforeValidator(_impacts)] = Field(
        default_factory=dict
    )
    calibration: SavedFit | None = None

    def to_trade(self) -> Trade:
        trade = self.trade
        for name in trade.assumptions:
            if name not in RANGES:
                raise unknown("assumption", name, RANGES, labelled)
        return Trade(
            category=trade.category,
            formats={
                name: Format(
                    cost=own.cost,
                    running_cost=own.running_cost,
                    rent=own.rent or 0.0,
                    size=own.size,
                    carries=(trade.category,) if own.carries is None else tuple(own.carries),
                )
                for name, own in self.formats.items()
            },
            other_categories=trade.other_categories,
            segments=tuple(trade.segments),
            season=_by_runs(trade.season, "season", "week", WEEKS_A_YEAR),
            assumptions=Assumptions(**trade.assumptions),
            min_km=trade.min_km,
            competitor_size=trade.competitor_size,
            reference_income=trade.reference_income,
            reference_child_share=trade.reference_child_share,
            competitor_weight=trade.competitor_weight,
            demand_scale=trade.demand_scale,
            zone_spread=trade.zone_spread,
            worker_weight=trade.worker_weight,
            margin=trade.margin,
            fitted=self.calibration.values if self.calibration else None,
            learned=self.calibration.learned if self.calibration else Learned(),
        )

    @property
    def ramp(self) -> tuple[float, ...] | None:
        """A new store's share of mature sales in each month, until the last that is not 1."""
        shares = _by_runs(self.trade.ramp, "ramp", "month", _RAMP_MONTHS)
        last = max((month for month, share in enumerate(shares, 1) if share != 1), default=1)
        return shares[:last] if self.trade.ramp else None

    def with_fit(self, fit: SavedFit) -> "Settings":
        assumptions = {name: value for name, value in fit.values.items() if name in RANGES}
        others = {name: value for name, value in fit.values.items() if name not in RANGES}
        trade = self.trade.model_copy(update=others | {"assumptions": assumptions})
        return self.model_copy(update={"trade": trade, "calibration": fit})


def parse_settings(content: bytes) -> Settings:
    try:
        values = tomllib.loads(decode(content))
        if isinstance(version := values.get("format"), int) and version != FORMAT:
            raise InputError(
                f"This is format {version}, and this release reads format {FORMAT}."
                " Upgrade Candy Engine to open it."
            )
        settings = Settings.parse(values)
        settings.to_trade()
        _ = settings.ramp
        settings.screening.to_study()
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{named('market.toml', first=True)}: {error}") from None
    return settings


def _by_runs(factors: dict[str, float], what: str, unit: str, count: int) -> tuple[float, ...]:
    """A value for each week or month. Those that are not listed have 1."""
    listed: dict[int, float] = {}
    for run, factor in factors.items():
        match = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", run)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last <= count:
            raise InputError(
                f'The {what} key {run!r} is not a {unit} or a run such as "6-7" in 1-{count}.'
            )
        for at in range(first, last + 1):
            if listed.setdefault(at, factor) != factor:
                raise InputError(f"The {what} gives {unit} {at} two values.")
    return tuple(listed.get(at, 1.0) for at in range(1, count + 1))
