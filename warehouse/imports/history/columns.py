"""The headers that files of sales have."""

from warehouse.imports.customers.columns import COLUMNS as _OF_CUSTOMERS
from warehouse.readers.columns import Column, each

_STORE_ID, _STORE_NAME = _OF_CUSTOMERS[:2]
_DASHES = ("-", "\u2013", "\u2014", "$ -", "$-")  # an accountant's zero

COLUMNS = (
    _STORE_ID._replace(
        further=each("id, storenumber, unit no, location no, store key, row labels")
    ),
    _STORE_NAME._replace(further=("name",)),
    Column(
        "date",
        "text",
        each("sales date, sale date, business date, trading date, calendar date"),
        each(
            "transaction date, order date, invoice date, date time, timestamp, period start,"
            " period ending, period end, period end date, start date, end date, period, sold at,"
            " created at, ds, dt"
        ),
    ),
    Column(
        "week",
        "text",
        each(
            "week start, week starting, week start date, week beginning, week commencing, week of,"
            " week date, wc"
        ),
        each(
            "wk, week no, week number, week num, wk no, iso week, year week, week of year,"
            " sales week, calendar week, fiscal week, yyyyww"
        ),
    ),
    Column(
        "week_ending",
        "text",
        each("week end, week ended, week end date, week ending date, wk ending, wk end"),
        each("we, we date, fiscal week ending"),
    ),
    Column(
        "month",
        "text",
        each("year month, month year, yyyymm"),
        each(
            "month ending, month end, month start, sales month, calendar month, month name,"
            " month no, month number, mo, mth, fiscal month, fiscal period"
        ),
    ),
    Column("day", "text", ("day of month",), ("business day", "trading day")),
    Column("year", "text", (), each("yr, iso year, calendar year, sales year, fiscal year, fy")),
    Column(
        "category",
        "text",
        each("product category, category name, item category"),
        each(
            "category description, department, department name, dept, product group,"
            " product line, product family, family, class, cat"
        ),
    ),
    Column(
        "sales",
        "dollars",
        each("net sales, net revenue, revenue, net amount"),
        each(
            "total sales, sales amount, sale amount, sale dollars, weekly sales, monthly sales,"
            " daily sales, sum of sales, sum of net sales, turnover, takings, gross sales,"
            " total revenue, sales value, sale, amount, dollars, actual, net, total, value"
        ),
        _DASHES,
    ),
    Column("refunds", "dollars", ("returns", "refund", "refund amount"), blanks=_DASHES),
    Column(
        "units",
        "count",
        each("units sold, quantity, qty, quantity sold, qty sold"),
        each("net units, sales units, unit sales, items sold, items, bottles sold, bottles, cases"),
        _DASHES,
    ),
)
STORE = ("store_id", "store_name")
WHEN = ("date", "week", "week_ending", "month", "day")
FIGURES = ("sales", "refunds", "units")
NEEDS = (
    *((store, when) for when in WHEN for store in STORE),
    *((store,) for store in STORE),  # with a column for each period
)
TOTAL = (
    r"(?i)^\W*((grand|sub)[ -]?)?totals?\b|\b(sub)?totals?\W*$|^(sum|average)$"
    r"|^\(?all\)?( (stores|shops|sites|locations|categories|departments|products))?$"
)
