"""What is particular to a file of zones: Census ids, land area, and a measure of demand."""

import polars as pl

from candy_engine.plain_names import plain_name
from candy_engine.wording import by_reader, labelled
from warehouse.imports.batch import ImportBatch
from warehouse.readers.columns import Column, header_key
from warehouse.readers.input_table import InputTable, Remark

_WIDTHS = {"statefp": 2, "countyfp": 3, "tractce": 6, "blkgrpce": 1, "blockce": 4}
CENSUS_FIELDS = (
    *(Column(name, "text", (f"{name}20", f"{name}10")) for name in _WIDTHS),
    Column("aland", "count", ("aland20", "aland10")),
)
_MEASURES = ("demand", "households", "pop")
_FIGURES = ("count", "dollars", "yearly", "share")
_GEOID_DIGITS = (5, 11, 12, 15)  # a county or a ZIP code, a tract, a block group and a block
_TRACT_OR_GROUP = 11
# A block group that lost its zero is as long as a tract, but lies in another state than that
# tract would. By such an id's first two digits: the longitudes of the state that starts with 0.
_ZERO_STATES = {
    ("10", "11"): (-89, -84),
    ("20", "21", "22"): (-180, -129),
    ("40",): (-115, -109),
    ("50", "51"): (-95, -89),
    ("60", "61"): (-125, -114),
    ("80", "81"): (-110, -102),
    ("90", "91"): (-74, -71),
}
_LEVEL = r"^(\d{3})[0-9A-Z]{2,4}US"
_CODES = "|".join(",?".join([digit * 3] * 3) for digit in "235689")  # such as 666666666
_NO_ESTIMATE = rf"^(-+|N|\(X\)|\*+|-({_CODES})(\.0+)?)$"
_LEAST_INCOME = 1_000
_MOST = {"demand": 1e10, "households": 1e6, "pop": 2e6, "median_income": 1e6}


def read_census_codes(table: InputTable, columns: dict[int, Column]) -> None:
    """Blank the codes for a missing estimate. An open-ended `250,000+` is taken at its bound."""
    coded = pl.repeat(False, len(table.lines), eager=True)
    for at, column in columns.items():
        if column.kind not in _FIGURES:
            continue
        text, stored = table.text(at), table.stored_numbers(at)
        coded |= (missing := text.str.contains(_NO_ESTIMATE))
        bounded = text.set(missing, "").str.replace(r"^([$\d,.]+)[-+]$", "${1}")
        bounded = bounded.str.replace(r" ?\(r\d+\)$", "")  # the mark of a revised count
        table.rewrite(at, bounded, stored.set(missing, None))
    if coded.any():
        lines = table.name_lines(table.lines.filter(coded))
        message = f"The Census codes for a missing estimate are read as blank: {lines}."
        table.remarks.append(Remark("census_codes", message))


def leave_out_non_zones(batch: ImportBatch) -> None:
    """Drop open water with no shape, and the county or state whose tracts are in the file too."""
    nowhere = pl.col("lon").is_null() & pl.col("lat").is_null()
    nobody = pl.sum_horizontal(*_MEASURES, "jobs") == 0
    empty = batch.rows.select(nowhere & nobody).to_series() & batch.valid
    ids = batch.rows["geoid"]
    digits = ids.str.replace(_LEVEL, "").str.len_chars()
    larger = (ids.str.contains(_LEVEL) & (digits < (digits.max() or 0))).fill_null(False)
    for rows, what in ((empty, "having no place and no people"), (larger, "sums of other rows")):
        batch.table.note_skipped(batch.table.lines.filter(rows).to_list(), what)
    if not (empty | larger).all():
        batch.keep(~(empty | larger))


def resolve_figures(batch: ImportBatch) -> None:
    if not any(batch.rows[name].is_not_null().any() for name in _MEASURES):
        raise batch.ask_column(
            f"Zones need figures in one of the columns demand, households or {labelled('pop')}.",
            by_reader("Name it with --column pop=HEADER.", "Choose its column."),
            *_MEASURES,
        )
    _resolve_shares(batch)
    batch.update(median_income=pl.col("median_income").replace(0, None))  # no estimate
    income = batch.median(pl.col("median_income"))
    if income and 0 < income < _LEAST_INCOME and not batch.chosen_units("median_income"):
        raise batch.ask_units("median_income", f"is usually ${income:,.10g}", "thousands", "ones")
    for name in (*_MEASURES, "median_income"):
        stated = batch.parsed[name].stated if name in batch.mapping else None
        if stated and "scale" in stated.inherited and (batch.good[name] > _MOST[name]).any():
            why = f"would be very large if it were {stated.units['scale'].words}"
            raise batch.ask_units(
                name, f"{why}, as {stated.inherited['scale']} says", "ones", "thousands"
            )
    batch.update(land_km2=pl.coalesce("land_km2", (pl.col("aland") / 1e6).round(6)))
    if len(empty := batch.good.filter(pl.all_horizontal(pl.col(_MEASURES).is_null()))):
        message = (
            f"No demand, households or {labelled('pop')}, and so no demand: {batch.lines(empty)}."
        )
        batch.warn("zones_without_figures", message)


def _resolve_shares(batch: ImportBatch) -> None:
    """Turn percentages into shares. In a column of percentages, 0.8 means 0.8%."""
    for name in [name for name in batch.mapping if batch.schema.column(name).kind == "share"]:
        header, shares = batch.header(name), batch.rows[name]
        above_1 = int((shares > 1).sum())
        bare = ~batch.table.text(batch.mapping[name]).str.ends_with("%")
        figures = shares.filter(bare & (shares > 0))
        # A spreadsheet stores a cell that shows 22% as 0.22, so the header does not settle it.
        if "%" in header and len(figures) and not above_1 and not batch.schema.is_chosen(name):
            raise batch.ask_column(
                f"{header!r} holds {figures[0]:g}, which may be {figures[0]:g}% or"
                f" {100 * figures[0]:g}%.",
                "If the larger, "
                + by_reader(
                    f'pass --column "{name}={header}".', f"choose it as the {plain_name(name)}."
                )
                + " If not, write % after each one.",
                f"{name}={header}",
            )
        if above_1 and ("%" in header or above_1 > 1 or 2 * above_1 >= shares.count()):
            batch.update(**{name: (shares / 100).zip_with(bare, shares)})
            batch.remark("percentages", f"{header!r} holds percentages, by its figures.")


def resolve_ids(batch: ImportBatch) -> None:
    parts = [name for name in _WIDTHS if name in batch.mapping]
    if "geoid" not in batch.mapping and parts[:3] == list(_WIDTHS)[:3]:
        parts = [name for name in parts if name != "blkgrpce" or "blockce" not in parts]
        batch.update(geoid=pl.concat_str(pl.col(name).str.zfill(_WIDTHS[name]) for name in parts))
        batch.remark("census_ids", f"Each id joins {', '.join(map(batch.header, parts))}.")
        return
    batch.mapping = {name: at for name, at in batch.mapping.items() if name not in parts}
    ids = batch.rows["geoid"].str.replace(_LEVEL, "").str.replace(r"^ZCTA5 ", "")
    grouped = ids.str.contains(r"^\d{1,3}((,\d{3})+|([. ]\d{3}){2,})(\.0+)?$")
    digits = ids.str.replace(r"\.0{1,2}$", "").str.replace_all(r"\D", "")
    batch.update(geoid=(ids := digits.zip_with(grouped, ids)))
    ids = ids.drop_nulls()
    if ids.is_empty() or not ids.str.contains(r"^\d+$").all():
        return
    width = _width(header_key(batch.header("geoid")), batch.rows)
    if width and (ids.str.len_chars() < width).any():
        batch.update(geoid=pl.col("geoid").str.zfill(width))
        batch.remark("leading_zeros", f"Ids got back their leading zeros, to {width} digits.")


def _width(header: str, rows: pl.DataFrame) -> int | None:
    """How many digits these Census ids had before a spreadsheet took them for numbers."""
    lengths = set(rows["geoid"].drop_nulls().str.len_chars())
    if header.startswith(("zip", "zcta")):
        return 5
    if not any(word in header for word in ("geoid", "tract", "fips", "block")):
        return None
    if lengths == {_TRACT_OR_GROUP}:
        return _TRACT_OR_GROUP + _are_block_groups(rows)
    return next((width for width in _GEOID_DIGITS if lengths <= {width - 1, width}), None)


def _are_block_groups(rows: pl.DataFrame) -> bool:
    start = pl.col("geoid").str.slice(0, 2)
    lost = (
        start.is_in(ids) & pl.col("lon").is_between(*lons) for ids, lons in _ZERO_STATES.items()
    )
    return bool(rows.select(pl.any_horizontal(lost).any()).item())
