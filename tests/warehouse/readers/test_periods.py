"""The stretch of time that sales cover."""

from datetime import date

import pytest

from tests.support.importing import read_tiny


@pytest.mark.parametrize(
    ("title", "header", "until"),
    [
        ("", "FY24 Revenue", date(2024, 12, 31)),
        ("", "2023 Sales", date(2023, 12, 31)),
        ("Store results FY24", "Sales", date(2024, 12, 31)),
        ("Year ended June 30 2024", "FY24 Sales", date(2024, 6, 30)),
        ("Results 2024", "Sales 2023", date(2023, 12, 31)),
        ("Exported 2025-03-01", "Sales", None),
        ("", "Sales 2099", date.today()),
        ("", "Sales", None),
    ],
)
def test_sales_run_until_the_end_of_the_period_that_the_file_names(title, header, until):
    found = read_tiny(f"{title}\nlon,lat,{header}\n-84.3,33.7,900000\n")
    assert found.rows["sales_until"].to_list() == [until]
