"""The stretch of time that a store's sales cover."""

import re
from datetime import date

import polars as pl

from warehouse.files.periods import Period, period_in
from warehouse.imports.draft import Draft

_WHEN_SAVED = re.compile(r"\b(generated|exported|printed|prepared|updated|created|run)\b.*", re.I)


def date_sales(draft: Draft) -> None:
    """Fill `sales_until` from the header or the title, so that a fit knows which stores are new."""
    if "sales" not in draft.source or not (period := _stated_period(draft)):
        return
    undated = pl.col("sales").is_not_null() & pl.col("sales_until").is_null()
    if len(draft.rows.filter(undated)):
        until = min(period.end, date.today())
        draft.update(sales_until=pl.when(undated).then(until).otherwise("sales_until"))
        draft.remark("sales_period", f"Sales are taken to run until {until}.")


def _stated_period(draft: Draft) -> Period | None:
    own = period_in(draft.header("sales"))
    titled = period_in(" ; ".join(_WHEN_SAVED.sub("", title) for title in draft.sheet.titles))
    # A title may say when the header's fiscal year ends.
    if own and titled and own.months == 12 and own.end.year == titled.end.year:
        return titled
    return own or titled
