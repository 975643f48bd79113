"""Stores and capacity factors written on one line, as flags and view links hold them."""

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


def parse_capacity(text: str) -> dict[str, object]:
    """`dc:category=factor`, or `dc=factor` for every category."""
    target, _, factor = text.rpartition("=")
    dc, _, category = target.partition(":")
    with suppress(ValueError):
        if dc:
            return {"dc": dc, "category": category or "*", "factor": float(factor)}
    raise InputError(f"{text[:80]!r} is not a capacity change. Write CENTER:CATEGORY=FACTOR.")
