"""What might predict a store besides distance: the terms that a fit may keep or drop.

They are chosen without looking at any sales. Their effects follow the parameters of `PRIORS` in a
fit's `theta`, in this order: the sites' terms, competitors' brands, competitors' sales, regions.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from candy_engine.fitting.priors import PRIORS
from candy_engine.jit import Floats, Ints
from candy_engine.model.learned import Learned, Nearby, Region, Term, relative_log_sales
from candy_engine.model.outcome import Outcome
from candy_engine.model.scenario import Store
from candy_engine.model.travel import haversine_km
from candy_engine.progress import checkpoint

_SCALES_KM: dict[Nearby, tuple[float, ...]] = {
    "households": (1, 3, 10, 30),
    "competitors": (0.5, 1.5, 5, 16),
    "income": (2, 10),
}
_FEWEST_OF_A_LEVEL, _MOST_LEVELS = 3, 12
_FEWEST_OF_A_BRAND, _MOST_BRANDS = 8, 20
_STORES_A_REGION, _MOST_REGIONS, _SMALLEST_REGION_KM = 4, 24, 5.0
_SKEWED = 8  # a positive column whose largest value is this many medians counts in logs
_NO_SPREAD = 0.02  # of a measure of the surroundings, which is in logs


class Group(NamedTuple):
    """Effects that are kept or dropped together.

    `sds` are the prior standard deviations to choose from, besides 0. To be kept, the group must
    raise the log evidence by `hurdle`.
    """

    axes: Ints
    sds: tuple[float, ...]
    hurdle: float


class Signals:
    def __init__(self, outcome: Outcome, rows: Ints, columns: Collection[str]) -> None:
        """`rows` are the stores with sales, and `columns` the attributes that may be used."""
        market = outcome.market
        self.terms: list[Term] = []
        values = []
        for term in _terms([outcome.stores[row] for row in rows], outcome, columns):
            checkpoint()
            value = market.values_of(term, outcome.stores)
            known = value[rows][~np.isnan(value[rows])]
            if len(known) >= _FEWEST_OF_A_LEVEL and known.std() > _NO_SPREAD * term.is_nearby:
                # The effect of a format or a level is then for the whole difference that it makes.
                spread = 0.5 if term.level is not None else float(known.std())
                self.terms.append(replace(term, usual=float(known.mean()), spread=spread))
                values.append(value)
        self._values = np.reshape(values, (len(values), len(outcome.stores))).T

        counts = Counter(filter(None, market.competitor_brands))
        common = sorted(counts, key=lambda brand: (-counts[brand], brand))[:_MOST_BRANDS]
        self.brands = [brand for brand in common if counts[brand] >= _FEWEST_OF_A_BRAND]
        index = {brand: at for at, brand in enumerate(self.brands)}
        self.brand_of = np.array([index.get(b, len(index)) for b in market.competitor_brands], int)
        sold = market.competitor_sales[market.competitor_sales > 0]
        self.usual_sales = float(np.median(sold)) if len(sold) else 1.0
        self.log_sales = relative_log_sales(market.competitor_sales, self.usual_sales)
        self.regions = _regions(outcome.outlets.lon[rows], outcome.outlets.lat[rows])

        ends = np.cumsum([len(PRIORS), len(self.terms), len(self.brands), 1, len(self.regions)])
        self.size = int(ends[-1])
        self.term_axes, self.brand_axes, self.sales_axis, self.region_axes = np.split(
            np.arange(self.size), ends[:-1]
        )[1:]

    def groups(self) -> list[Group]:
        def of(kinds: Collection[str], column: str = "") -> Ints:
            chosen = [term.kind in kinds and term.column == column for term in self.terms]
            return self.term_axes[np.array(chosen, np.bool_)]

        columns = list(dict.fromkeys(term.column for term in self.terms if term.column))
        groups = [
            Group(of(["format"]), (0.12, 0.25, 0.5, 1.0), 0.0),
            # The more columns are tried, the likelier that one fits by luck.
            *(
                Group(of(["attribute"], one), (0.05, 0.15, 0.4), 1.5 + math.log(len(columns)))
                for one in columns
            ),
            Group(self.sales_axis[: int(self.log_sales.any())], (0.4,), 0.5),
            Group(self.brand_axes, (0.7,), 0.0),
            # These help on most real chains, so it takes evidence to drop them.
            Group(of(_SCALES_KM), (0.2,), -3.0),
            Group(self.region_axes, (0.14,), -1.0),
        ]
        return [group for group in groups if len(group.axes)]

    def terms_over(self, rows: Ints) -> list[Term]:
        """The terms, each with the range of its values at those stores."""
        seen = np.vstack([self._values[rows], [term.usual for term in self.terms]])
        return [
            replace(term, low=float(np.nanmin(values)), high=float(np.nanmax(values)))
            for term, values in zip(self.terms, seen.T, strict=True)
        ]

    def standardised(self, rows: Ints) -> Floats:
        """Stores x terms, for a fit to `rows`: each store's log pull at effects of 1."""
        out = np.empty(self._values.shape)
        for at, term in enumerate(self.terms_over(rows)):
            out[:, at] = replace(term, effect=1 / term.spread).log_pull(self._values[:, at])
        return out

    def learned(self, theta: Floats, rows: Ints) -> Learned:
        """The effects in `theta`, fitted to `rows`. A term that was dropped has an effect of 0."""
        terms = zip(self.terms_over(rows), theta[self.term_axes].tolist(), strict=True)
        regions = zip(self.regions, theta[self.region_axes].tolist(), strict=True)
        brands = zip(self.brands, theta[self.brand_axes].tolist(), strict=True)
        return Learned(
            terms=tuple(replace(one, effect=effect / one.spread) for one, effect in terms),
            regions=tuple(replace(one, effect=effect) for one, effect in regions if effect),
            brands={brand: math.exp(effect) for brand, effect in brands if effect},
            sales_exponent=float(theta[self.sales_axis[0]]),
            usual_sales=self.usual_sales,
        )


def _terms(stores: Sequence[Store], outcome: Outcome, columns: Collection[str]) -> Iterator[Term]:
    for kind, scales in _SCALES_KM.items():
        yield from (Term(kind=kind, km=float(km)) for km in scales)
    yield from (Term(kind="format", level=name) for name in outcome.market.trade.formats)
    for column in sorted(columns):
        given = [store.attributes[column] for store in stores if column in store.attributes]
        numbers = [value for value in given if not isinstance(value, str)]
        if len(numbers) * 2 > len(given):
            skewed = min(numbers) > 0 and max(numbers) > _SKEWED * np.median(numbers)
            yield Term(kind="attribute", column=column, in_logs=bool(skewed))
            continue
        counts = Counter(value for value in given if isinstance(value, str))
        for level in sorted(counts, key=lambda level: (-counts[level], level))[:_MOST_LEVELS]:
            if counts[level] >= _FEWEST_OF_A_LEVEL:
                yield Term(kind="attribute", column=column, level=level)


def _regions(lon: Floats, lat: Floats) -> list[Region]:
    """Points spread over the chain's area, each the farthest store from those before it."""
    rows: list[int] = []
    nearest = np.full(len(lon), np.inf)
    row = int(haversine_km(lon, lat, float(lon.mean()), float(lat.mean())).argmin())
    while len(rows) < min(len(lon) // _STORES_A_REGION, _MOST_REGIONS):
        rows.append(row)
        nearest = np.minimum(nearest, haversine_km(lon, lat, lon[row], lat[row]))
        if nearest[row := int(nearest.argmax())] < _SMALLEST_REGION_KM:
            break
    km = max(float(nearest.max()), _SMALLEST_REGION_KM)
    return [
        Region(lon=float(lon[row]), lat=float(lat[row]), km=km) for row in rows if len(rows) > 1
    ]
