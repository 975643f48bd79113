"""Sheets as the bytes of a file. CSV and GeoJSON hold the first sheet, and xlsx holds all."""

import csv
import io
import json
import re
from collections.abc import Callable
from datetime import date
from itertools import count
from typing import Any

import shapely

from candy_engine.errors import InputError
from service.core.exports.sheets import Cell, Sheet
from service.core.files import Target

# What a spreadsheet would run on opening a CSV file. A signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)(\s*[=+\-@]|[\t\r\n])")
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_575, 16_384, 32_767
_XLSX_EXACT = 10**15
_XLSX_TAB, _NOT_IN_A_TAB = 31, re.compile(r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]")
_WIDEST_COLUMN = 60


def export(sheets: list[Sheet], target: Target) -> None:
    target.write(FORMATS[target.path.suffix.lower()](sheets))


def cell_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, Cell):
        return value.value if isinstance(value.value, str) else f"{value.value:,.2f}"
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False)


def csv_text(sheet: Sheet) -> str:
    """Text that would be taken for a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else cell_text(value)
            for value in row
        ]
        for row in (sheet.columns, *sheet.rows)
    )
    return text.getvalue()


def records(sheet: Sheet) -> list[dict[str, Any]]:
    """Rows as objects. A column name that repeats gets a number, so that no value is lost."""
    keys: dict[str, None] = {}
    for column in sheet.columns:
        key, repeats = column, 0
        while key in keys or (repeats and key in sheet.columns):
            repeats += 1
            key = f"{column}_{repeats}"
        keys[key] = None
    return [dict(zip(keys, row, strict=True)) for row in sheet.rows]


def _csv(sheets: list[Sheet]) -> bytes:
    text = csv_text(sheets[0])
    # Excel needs the byte order mark to read accents, and some other readers trip on it.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _geojson(sheets: list[Sheet]) -> bytes:
    sheet = sheets[0]
    if sheet.geometry is None and not {"lon", "lat"} <= set(sheet.columns):
        raise InputError(
            "GeoJSON needs a geometry column, or lon and lat, and these rows have neither."
            " Export them as .csv or .xlsx."
        )
    features = []
    for record in records(sheet):
        if sheet.geometry is None:
            geometry = _point(record["lon"], record["lat"])
        else:
            geometry = _shape(record.pop(list(record)[sheet.geometry]))
        features.append({"type": "Feature", "geometry": geometry, "properties": record})
    collection = {"type": "FeatureCollection", "features": features}
    return json.dumps(collection, ensure_ascii=False, allow_nan=False).encode()


def _point(lon: Any, lat: Any) -> dict[str, Any] | None:
    if lon is None or lat is None:
        return None
    if not all(type(degrees) in (int, float) for degrees in (lon, lat)):
        raise InputError(f"lon and lat should be numbers, not {lon!r:.40} and {lat!r:.40}.")
    return {"type": "Point", "coordinates": [lon, lat]}


def _shape(wkt: str | None) -> Any:
    shape = shapely.from_wkt(wkt, on_invalid="ignore")
    if shape is None or shape.is_empty:
        return None
    return json.loads(shapely.to_geojson(shapely.orient_polygons(shape)))


def _xlsx(sheets: list[Sheet]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        styles = {
            "header": book.add_format({"bold": True, "bottom": 1}),
            "large": book.add_format({"num_format": "#,##0"}),
            "date": book.add_format({"num_format": "yyyy-mm-dd", "align": "left"}),
            "cents": book.add_format({"num_format": "#,##0.00"}),
            "bold": book.add_format({"bold": True}),
            "plain": book.add_format(),
        }
        for name, sheet in zip(_tab_names(sheets), sheets, strict=True):
            _fill(book, book.add_worksheet(name), sheet, styles)
    return file.getvalue()


def _tab_names(sheets: list[Sheet]) -> list[str]:
    """Names that Excel allows, and that differ in more than case. Ours are given out first."""
    names, taken = [""] * len(sheets), {"history"}  # Excel keeps that one for itself
    for at in sorted(range(len(sheets)), key=lambda at: sheets[at].named_by_user):
        legal = " ".join(_NOT_IN_A_TAB.sub(" ", sheets[at].name).split()).strip("' ") or "Sheet"
        for number in count(1):
            suffix = f" ({number})" * (number > 1)
            # Excel counts UTF-16 units, of which an emoji takes two.
            cut = legal.encode("utf-16-le")[: 2 * (_XLSX_TAB - len(suffix))]
            names[at] = cut.decode("utf-16-le", "ignore").rstrip("' ") + suffix
            if names[at].casefold() not in taken:
                break
        taken.add(names[at].casefold())
    return names


def _fill(book: Any, page: Any, sheet: Sheet, styles: dict[str, Any]) -> None:
    if len(sheet.rows) > _XLSX_ROWS or len(sheet.columns) > _XLSX_COLUMNS:
        raise InputError("These are more rows or columns than xlsx holds. Export them as .csv.")
    for row, values in enumerate((sheet.columns, *sheet.rows)):
        style = styles[
            "header" if not row else "bold" if row - 1 in (sheet.headings or ()) else "plain"
        ]
        for column, value in enumerate(values):
            if isinstance(value, Cell):
                _write_cell(book, page, row, column, value)
            elif isinstance(value, bool):
                page.write_boolean(row, column, value)
            elif isinstance(value, date):
                page.write_datetime(row, column, value, styles["date"])
            elif isinstance(value, float) and column in sheet.to_the_cent:
                page.write_number(row, column, value, styles["cents"])
            elif isinstance(value, float):
                page.write_number(
                    row, column, value, styles["large"] if abs(value) >= 1e3 else None
                )
            elif isinstance(value, int) and abs(value) < _XLSX_EXACT:
                page.write_number(row, column, value)
            elif len(text := cell_text(value)) > _XLSX_CHARACTERS:
                raise InputError(
                    f"A value of {sheet.columns[column][:80]!r} is longer than an xlsx cell holds"
                    f" ({_XLSX_CHARACTERS:,} characters). Export it as .csv or .geojson."
                )
            elif text.startswith("<r>"):  # XlsxWriter would take this for its own markup
                page.write_rich_string(row, column, text[0], style, text[1:], style)
            elif text:
                page.write_string(row, column, text, style)
    for column, name in enumerate(sheet.columns):
        shown = (row[column] for row in sheet.rows[:200])
        widths = (11 if isinstance(one, float) else len(cell_text(one)) for one in shown)
        page.set_column(column, column, min(max(len(name) + 2, *widths, 6), _WIDEST_COLUMN) + 2)
    page.freeze_panes(1, 0)
    has_formulas = any(isinstance(value, Cell) for row in sheet.rows[:1] for value in row)
    if sheet.headings is None and not has_formulas:
        page.autofilter(0, 0, len(sheet.rows), len(sheet.columns) - 1)  # a sort breaks formulas


def _write_cell(book: Any, page: Any, row: int, column: int, cell: Cell) -> None:
    shaded = {"font_color": "#0000FF", "bg_color": "#FFF6E2"} if cell.is_input else {}
    style = book.add_format({"num_format": cell.number_format, "align": "right"} | shaded)
    if cell.formula:
        page.write_formula(row, column, f"={cell.formula}", style, cell.value)
    else:
        page.write_number(row, column, cell.value, style)


FORMATS: dict[str, Callable[[list[Sheet]], bytes]] = {
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".geojson": _geojson,
}
