"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable

import polars as pl

_WHOLE = ("dollars", "yearly", "area", "count")  # these seldom have three decimals
_FULL_WIDTH = {chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,-$%"}  # East Asian keyboards
_NOT_PLAIN = "[^0-9.-]|-$"  # most columns have no such cell, and skip the slower patterns
_ANGLE = re.compile(
    r"([NSEW-]?)\s*(\d+(?:\.\d+)?)\s*[°º]?\s*(?:(?<=[°º ])(\d+(?:\.\d+)?)\s*['\u2032\u2019]\s*"
    r"(?:(\d+(?:\.\d+)?)\s*(?:[\"\u2033\u201d]|'')\s*)?)?([NSEW]?)"
)


def read_numbers(text: pl.Series, kind: str, *, decimal_comma: bool) -> pl.Series:
    """Numbers such as `$1,200.50`, `1.200,5` or `8%`, and null for anything else."""
    if not text.str.contains("[^0-9]" if decimal_comma else _NOT_PLAIN).any():
        return finite(text.cast(pl.Float64, strict=False))
    group, point = (".", ",") if decimal_comma else (",", ".")
    bare = _bare(text, kind)
    percent = bare.str.ends_with("%") & (kind == "share")
    if kind == "share":
        bare = bare.str.strip_suffix("%").str.strip_chars()
    marks = rf"[{re.escape(group)}\s'\u2019]"
    grouped = bare.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({marks}\d{{3}})+({re.escape(point)}\d*)?$")
    if kind != "share":
        bare = bare.str.replace_all(marks, "").zip_with(grouped, bare)
    values = bare.str.replace(point, ".", literal=True).cast(pl.Float64, strict=False)
    return finite((values / 100).zip_with(percent, values))


def read_degrees(text: pl.Series) -> pl.Series:
    """`-84.38`, `-84,38`, `84.38 W` or `84°22'48"W`. No coordinate has thousands."""
    text = text.str.replace(",", ".").str.replace("\u2212", "-")
    values = finite(_bare(text, "degrees").cast(pl.Float64, strict=False))
    others = {cell: _angle(cell) for cell in text.filter(values.is_null()).unique()}
    return values.fill_null(text.replace_strict(others, default=None, return_dtype=pl.Float64))


def shows_decimal_comma(columns: Iterable[tuple[pl.Series, str]]) -> bool | None:
    """Whether decimals follow a comma, going by the cells that can be read only one way."""
    commas = points = 0
    for text, kind in columns:
        bare = _bare(text, kind)
        as_point, as_comma = (read_numbers(text, kind, decimal_comma=c) for c in (False, True))
        same = (as_point == as_comma).fill_null(False) & bare.str.contains(".", literal=True)
        commas += int((as_comma.is_not_null() & as_point.is_null()).sum())
        points += int((as_point.is_not_null() & (as_comma.is_null() | same)).sum())
    return commas > points if commas or points else None


def might_be_thousands(text: pl.Series, kind: str, *, decimal_comma: bool) -> int | None:
    """The first row of a column whose every decimal mark could as well be a thousands mark."""
    group, point = (".", ",") if decimal_comma else (",", ".")
    bare = _bare(text, kind)
    marked = bare.str.contains(point, literal=True)
    doubtful = bare.str.contains(rf"^[1-9]\d{{0,2}}({re.escape(point)}\d{{3}})+$")
    if kind not in _WHOLE or not marked.any() or bare.str.contains(group, literal=True).any():
        return None
    return int(doubtful.arg_true()[0]) if doubtful.equals(marked) else None


def finite(values: pl.Series) -> pl.Series:
    return values.set(~values.is_finite().fill_null(True), None)


def _bare(text: pl.Series, kind: str) -> pl.Series:
    if not text.str.contains(_NOT_PLAIN).any():
        return text
    text = text.str.replace_many(_FULL_WIDTH)
    bare = text.str.replace_all(r"US\$|[$€£°]|^'|^=|\"|USD", "").str.replace("\u2212", "-")
    bare = bare.str.replace(r"^\s*\((.*)\)$", "-${1}")  # an accountant's negative
    bare = bare.str.replace(r"^([\d.,]+)-$", "-${1}")
    return bare.str.strip_chars()


def _angle(cell: str) -> float | None:
    if len(cell) > 40 or not (parts := _ANGLE.fullmatch(cell.upper())):
        return None
    degrees, minutes, seconds = (float(part or 0) for part in parts.group(2, 3, 4))
    if minutes >= 60 or seconds >= 60 or (parts[1] and parts[5]):
        return None
    sign = -1 if (parts[1] or parts[5]) in ("-", "S", "W") else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)
