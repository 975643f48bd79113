"""What `whitespace` returns. Sales and profit are dollars a year, once the stores are mature."""

from service.core.cash.results import Terms
from service.core.results import AddedStore, Part, Prediction
from service.features.planning.requests import By


class Returns(Part):
    """Null where `unit` is index. Under `min_index`, only `net_new_sales` is given."""

    capital: float | None
    net_new_sales: float | None
    net_new_index: float | None
    """The same sales, where our average store sells 100."""
    profit: float | None
    npv: float | None
    """At the hurdle rate."""


class Area(Returns):
    """Its figures are sums over its sites, each with all the others open."""

    name: str
    stores: int
    """Ours, with the request's scenario in place."""
    more: int
    more_by_type: dict[str, int]
    more_without_caps: int | None
    """With unlimited supply. Null unless that gives more stores in all."""
    next_site: str | None
    """The allowed site that comes nearest to being one more."""
    next_share: float | None
    """Its net new sales, as a share of those that the hurdle needs."""


class Site(Returns):
    """A store that counts. Its figures are with all the others open."""

    site: str
    area: str
    place: str | None
    type: str
    lon: float
    lat: float
    irr: float | None
    chance: float | None
    """That it clears the hurdle, by the saved fit's errors."""


class WhitespaceResult(Returns, Prediction):
    """Its figures are those of opening all the sites, against none."""

    areas: list[Area]
    """Those with the most room first."""
    sites: list[Site]
    """The best first."""
    by: By
    hurdle_rate: float | None
    min_index: float | None
    terms: Terms | None
    stores: int
    more: int
    more_without_caps: int | None
    expected_to_clear: float | None
    """The sum of the sites' chances."""
    at_limit: bool
    """Whether max_picks was reached, so that there may be room for more."""
    add: list[AddedStore]
    """The scenario's added stores plus the sites, ready for `what_if`."""
