"""The wording of a site's surroundings."""

from collections.abc import Iterator

from service.core.formatting import dollars, short_dollars
from service.features.sites.site_profile import SiteProfile, SiteRing
from service.mcp.summaries.lines import lines_of, listed


@lines_of.register
def _profile(result: SiteProfile) -> Iterator[str]:
    place = f" ({result.place})" if result.place else ""
    title = f"Around lon {result.lon:.5f}, lat {result.lat:.5f}{place}"
    yield from listed(title, map(_ring, result.rings))
    for kind, shops in (("competitors", result.competitors), ("stores of ours", result.stores)):
        yield from listed(f"Nearest {kind}", (f"{s.name or s.id}: {s.miles:.1f} mi" for s in shops))


def _ring(ring: SiteRing) -> str:
    facts = [
        ring.population is not None and f"{ring.population:,.0f} people",
        ring.income and f"income {dollars(ring.income)}",
        f"{short_dollars(ring.demand)} of demand a year",
        f"competitors: {ring.competitors:,}",
    ]
    return f"within {ring.miles:g} mi: {', '.join(fact for fact in facts if fact)}"
