"""A scenario's changes written on one line, as flags and view links hold them."""

import re
from contextlib import suppress

from candy_engine.errors import InputError


def parse_store(text: str) -> dict[str, object]:
    """`type@lat,lon@size@seg1+seg2@name`, the last three optional."""
    kind, point, size, segments, name = [*text.split("@", 4), "", "", "", ""][:5]
    try:
        lat, lon = map(float, point.split(","))
        return {
            "type": kind.strip() or None,
            "lat": lat,
            "lon": lon,
            "size": float(size) if size.strip() else None,
            "segments": segments.replace("+", " ").split(),
            "name": name or None,
        }
    except ValueError:
        raise InputError(
            f"{text[:80]!r} is not a store. Write TYPE@LAT,LON, and optionally"
            " @SIZE@SEGMENT+SEGMENT@NAME, such as general@33.92,-84.36@1.5."
        ) from None


def split_terms(text: str, *names: str) -> tuple[str, dict[str, object]]:
    """`head,year=2,cost=1,200,000` as its head and its terms. Other commas stay where they are."""
    head, *rest = re.split(r",\s*([A-Za-z_]+)\s*=", text)
    terms: dict[str, object] = {}
    for name, value in zip(rest[::2], rest[1::2], strict=True):
        if name not in names:
            raise InputError(f"{text[:80]!r} cannot hold {name}=. It takes {', '.join(names)}.")
        if name in terms:
            raise InputError(f"{text[:80]!r} gives {name} twice.")
        terms[name] = value.strip()
    return head.strip(), terms


def parse_competitor(text: str) -> dict[str, object]:
    """`brand@lat,lon` or `lat,lon`, and then any terms."""
    head, terms = split_terms(text, "size", "name", "carries", "id")
    brand, _, point = head.rpartition("@")
    try:
        lat, lon = map(float, point.split(","))
    except ValueError:
        raise InputError(
            f"{text[:80]!r} is not a competitor. Write BRAND@LAT,LON or LAT,LON, and optionally"
            " ,size=2 or ,name=NAME."
        ) from None
    return {"brand": brand.strip() or None, "lat": lat, "lon": lon} | terms


def parse_added_capacity(text: str) -> dict[str, object]:
    """`dc:category=weekly`, and then any terms."""
    head, terms = split_terms(text, "cost", "year", "name")
    target, _, weekly = head.rpartition("=")
    dc, _, category = target.partition(":")
    if not (dc and category):
        raise InputError(
            f"{text[:80]!r} is not added capacity. Write CENTER:CATEGORY=WEEKLY, and optionally"
            " ,cost=500k or ,year=2."
        )
    return {"dc": dc.strip(), "category": category.strip(), "weekly": weekly} | terms


def parse_exit(text: str) -> dict[str, object]:
    """A store's id, and then any terms."""
    store, terms = split_terms(text, "year", "cost", "exit_cost")
    return {"id": store} | {"year" if k == "year" else "exit_cost": v for k, v in terms.items()}


def parse_capacity(text: str) -> dict[str, object]:
    """`dc:category=factor`, or `dc=factor` for every category."""
    target, _, factor = text.rpartition("=")
    dc, _, category = target.partition(":")
    with suppress(ValueError):
        if dc:
            return {"dc": dc, "category": category or "*", "factor": float(factor)}
    raise InputError(f"{text[:80]!r} is not a capacity change. Write CENTER:CATEGORY=FACTOR.")
