"""What adds to a rent, what is worth a question, and what is neither."""

import pytest

from tests.support.importing import asked, read_tiny, table


def listed(columns):
    given = {"Name": "Elm", "Lat": 33.76, "Lon": -84.38, "SF": 2000, **columns}
    return table([list(given), list(given.values())])


def rent(cells, kind, **choices):
    found = read_tiny(listed(cells), kind, **choices)
    assert found.bad == {}
    return found.rows["rent"].item()


@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("stores", {"Sales": 1_250_000, "Operating Expenses": 410_000}),
        ("stores", {"Sales": 1_250_000, "Tax": 111_250}),
        ("stores", {"Tax": 8.9}),
        ("stores", {"Labor": 250_000, "Taxes": 90_000, "Insurance": 12_000}),
        ("stores", {"Service Charge": 9000, "Insurance": "Policy 12"}),
        ("candidates", {"AHHI 3mi": "$85,000", "Avg Home Price": "$385,000"}),
        ("candidates", {"Daytime $ (10 min)": "$9,000", "Traffic Rate": 31_000}),
        ("candidates", {"Tax Parcel": 140_051, "Tax": "8.9%", "Tax Year": 2024}),
        ("candidates", {"Avg Wage": "$17.50", "Lease Exp": 2031}),
    ],
)
def test_a_businesss_accounts_and_a_sites_surroundings_are_no_rent(kind, columns):
    assert rent({"Rent": 60_000, **columns}, kind) == 60_000


@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("stores", {"Rent": 48_000, "CAM": 12_000}),
        ("stores", {"Rent": 48_000, "NNN": 12_000, "Taxes": 5000}),
        ("candidates", {"Rent/SF": 24, "TICAM": 6}),
        ("candidates", {"Rent/SF": 24, "OpEx": 6}),
        ("candidates", {"Rent/SF": 24, "CAM": 3, "Taxes": 2, "Insurance": 1, "NNN": 6}),
    ],
)
def test_a_leases_charges_are_added_once(kind, columns):
    assert rent(columns, kind) == 60_000


def test_a_rent_that_includes_its_charges_gains_none():
    cells = {"Rent (incl. CAM)": 60_000, "CAM": 6}
    assert rent(cells, "candidates", columns={"rent": "Rent (incl. CAM)"}) == 60_000


@pytest.mark.parametrize(
    ("kind", "columns", "header"),
    [
        ("candidates", {"Expenses": 6}, "Expenses"),
        ("candidates", {"Tax": 6}, "Tax"),
        ("candidates", {"Projected Sales": 900_000, "Opex": 12_000}, "Opex"),
        ("stores", {"Property Tax": 12_000}, "Property Tax"),
    ],
)
def test_money_that_may_be_a_charge_is_a_question(kind, columns, header):
    columns = {"Rent/SF": 24, **columns}
    assert f'"rent_per_sqft=Rent/SF+{header}"' in str(asked(listed(columns), kind))
    assert rent(columns, kind, columns={"rent_per_sqft": f"Rent/SF+{header}"}) == 60_000
    assert rent(columns, kind, columns={"rent_per_sqft": "Rent/SF"}) == 48_000


def test_a_charge_that_dwarfs_the_rent_is_a_question():
    columns = {"Rent": 60_000, "Operating Expenses": 410_000}
    assert "--column charges=." in str(asked(listed(columns), "candidates"))
    assert rent(columns, "candidates", columns={"charges": ""}) == 60_000
