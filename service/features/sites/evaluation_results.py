"""What `evaluate_sites` returns. Money is dollars a year, except `cost`."""

from typing import Literal

from pydantic import Field

from service.core.cash.results import Terms
from service.core.results import Part, Prediction, if_any, if_given

Measure = Literal["profit", "net_new_sales", "net_new_index", "npv", "irr", "payback_years"]


class Loss(Part):
    """Cannibalization: the sales that one of our stores loses to the site."""

    id: str
    name: str
    before: float | None
    lost: float | None
    share: float
    """lost / before"""


class SimilarStore(Part):
    id: str
    name: str
    type: str
    size: float
    sales: float | None
    """Its actual sales, where a full year's are known."""
    modelled_sales: float | None
    similarity: float
    """From 0 to 1, where 1 means the same surroundings, size and format."""
    alike_in: list[str]


class Driver(Part):
    """One reason why a site's figure differs from our usual store's."""

    name: str
    effect: float
    """A share: 0.2 is 20% more. The drivers' effects multiply."""


class Sensitivity(Part):
    """The site's figures if its sales, and what it takes from our stores, differ by `change`."""

    change: float
    sales: float
    net_new_sales: float
    profit: float | None
    payback_years: float | None


class SiteVerdict(Part):
    """One site, as if it alone opened. Where `unit` is index, modelled dollars are null."""

    rank: int | None
    """Tied sites share a rank. Null if `ranked_by` is null."""
    id: str
    name: str
    open: bool
    """Whether it is one of our stores, or in the scenario. It is evaluated as if it were not."""
    open_as: str | None
    """The id of the open store that it is."""
    in_territory_of: list[str] = Field([], exclude_if=lambda owners: not owners)
    """The other owners in whose territories it lies."""
    address: str | None
    type: str
    lon: float
    lat: float
    size: float
    """As modelled: a floor area counts only as far as our stores' sales show its effect."""
    stated_size: float
    floor_area: float | None
    attributes: dict[str, float | str] = if_any()
    segments: list[str]
    dc: str | None
    sales: float | None = None
    """After supply caps in an average week, as `revenue` is in `what_if`."""
    sales_low: float | None = None
    """An 80% range, from the saved fit's held-out errors; null without one."""
    sales_high: float | None = None
    taken_from_our_stores: float | None = None
    net_new_sales: float | None = None
    """sales - taken_from_our_stores"""
    net_new_sales_low: float | None = None
    """An 80% range, which also allows for our stores losing more or less to the site."""
    net_new_sales_high: float | None = None
    lost_at_peaks: float | None = None
    """What peak weeks' caps take off `net_new_sales`. It can be negative."""
    profit: float | None = None
    """margin x (net_new_sales - lost_at_peaks) - running_cost - rent"""
    profit_low: float | None = None
    profit_high: float | None = None
    payback_years: float | None = None
    """cost / profit; null where it never pays back."""
    npv: float | None = None
    """Of `cash_flows`, on the result's `terms`. Null where `profit` is."""
    irr: float | None = None
    """Null too where nothing is invested, or no single rate makes the NPV 0."""
    cash_flows: list[float] = []  # noqa: RUF012
    """After tax and capital: today, then at the end of each year."""
    break_even_sales: float | None
    """The net new sales that cover the yearly costs: (running_cost + rent) / margin."""
    cost: float
    running_cost: float
    rent: float
    rent_estimated: bool
    """Whether the site states no rent, and so is charged the median rent of its list."""
    index: float | None
    """`sales`, where our average store is 100; null if we have none."""
    index_low: float | None = None
    index_high: float | None = None
    net_new_index: float | None
    captured: float | None = None
    """Sales before caps."""
    share_from_our_stores: float
    """Where `captured` comes from. The three shares add up to 1, if it captures anything."""
    share_from_competitors: float
    share_from_outside: float
    takes_from: list[Loss]
    """The largest loss first."""
    sensitivity: list[Sensitivity] = []  # noqa: RUF012
    """At sales 10% lower, as predicted, and 10% higher."""
    similar_stores: list[SimilarStore]
    drivers: list[Driver] = []  # noqa: RUF012
    """The largest first; empty without a saved fit."""
    unlike_in: list[str] = []  # noqa: RUF012
    """How the site differs from all of our stores, which widens its range."""
    reach_missing: float | None = None
    """The part of the households in its reach that no zone holds. Null outside the US."""
    rough_location: str | None = if_given()
    """The ZIP code or town at whose middle it was placed, if its own point is not known."""

    @property
    def has_demand(self) -> bool:
        shares = (self.share_from_our_stores, self.share_from_competitors, self.share_from_outside)
        return sum(shares) > 0


class FitSummary(Part):
    verdict: str
    stores: int
    median_error: float
    baseline_median_error: float
    narrow_lead: bool


class Evaluation(Prediction):
    ranked_by: Measure | None
    """Null where the saved fit cannot tell one place from another."""
    margin: float | None
    terms: Terms | None = None
    """Those of the sites' cash flows, if they have any."""
    fit: FitSummary | None
    """The market's saved fit, if it has one."""
    sites: list[SiteVerdict]
    """The best first, or in id order where they cannot be ranked."""
