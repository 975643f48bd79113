"""Competitors' brands and sales are optional, and a doubt about either stops nothing."""

import random
from itertools import product

import polars as pl
import pytest

from tests.support.importing import TINY, asked, read_tiny, table
from tests.support.prerequisites import sample
from warehouse.imports.storing import table_file
from warehouse.tables.brands import mark_brands
from warehouse.tables.competitors import review
from warehouse.tables.raw import read_raw
from warehouse.tables.shops import Shop


def shops(headers, *rows):
    body = ([f"n{at}", 33.7 + at / 100, -84.3, *row] for at, row in enumerate(rows))
    return table([["Name", "Lat", "Lon", *headers], *body])


def built(content, column):
    inputs = TINY.changed({"competitors.csv": content})
    return review(read_raw(inputs, "competitors").rows, inputs).rows[column].to_list()


def imported(content, column, **choices):
    found = read_tiny(content, "competitors", **choices)
    assert found.bad == {}
    return built(table_file(found.batch)["competitors.csv"], column)


def brands_of(names):
    listed = [Shop("", line, name=name) for line, name in enumerate(names)]
    mark_brands(listed)
    return [shop.brand for shop in listed]


@pytest.mark.parametrize(
    ("headers", "rows", "sales"),
    [
        (["Sales ($000)"], [["1,200"], [""], ["0"]], [1.2e6, None, None]),
        (["Weekly Sales"], [["$10k"], ["ask Bob"], ["20000"], ["-5"]], [52e4, None, 104e4, None]),
        (["Revenue", "Months"], [[50_000, 6], [70_000, 12]], [100_000, 70_000]),
        (["Sales"], [["high"], ["low"], ["high"]], [None] * 3),
        (["Revenue", "Turnover"], [[50_000, 60_000]], [None]),
    ],
)
def test_sales_are_dollars_a_year_or_unknown(headers, rows, sales):
    assert imported(shops(headers, *rows), "sales") == sales
    assert built(shops(headers, *rows).encode(), "sales") == sales


def test_sales_in_doubt_are_left_out_until_the_user_says():
    content = shops(["Sales"], [900], [1200], [700], [800])
    assert imported(content, "sales") == [None] * 4
    assert '--units "sales=thousands"' in read_tiny(content, "competitors").said["column_set_aside"]
    assert imported(content, "sales", units={"sales": "thousands"})[0] == 900_000
    assert asked(content, "competitors", columns={"sales": "Sales"}).about == "units"


def test_monthly_rows_are_summed():
    rows = (f"{n},33.{n + 6},-84.3,2021-{m:02},{n}0000" for n in (1, 2) for m in range(1, 13))
    assert imported("\n".join(["name,lat,lon,Month,Sales", *rows]), "sales") == [12e4, 24e4]


@pytest.mark.parametrize("header", ["Brand", "Banner", "Chain"])
def test_a_stated_brand_has_one_spelling(header):
    content = shops([header], ["Sun-Rise"], ["SUNRISE"], ["Sun-Rise"], ["Independent"], ["yes"])
    assert imported(content, "brand") == built(content.encode(), "brand")
    assert imported(content, "brand") == ["Sun-Rise"] * 3 + [None] * 2


def test_brands_come_from_the_words_that_names_share():
    chain = ["ORLA'S CORNER STORE #25 / AMES", "Orlas Corner Store 12", "Orla's Corner Store - Elm"]
    towns = [f"Blue Heron {town}" for town in ("Boone", "Perry", "Adel")]
    alone = [
        f"{start} {trade}"
        for start in ("The", "Main Street", "Ames", "Joe's", "Elm")
        for trade in ("Liquor", "Market", "Foods")
    ]
    found = brands_of([*chain, *towns, *alone, "Main Street Liquor", "Main Street Liquor", None])
    assert len(set(found[:3])) == 1
    assert found[0].upper().startswith("ORLA")
    assert found[3:6] == ["Blue Heron"] * 3
    assert set(found[6:]) == {None}


def test_a_long_list_does_not_make_a_brand_of_a_first_word():
    words = ["".join(letters) for letters in product("bcdfghjklm", "aeiou", "pqrtvwxz")]
    rng = random.Random(1)
    names = {f"{rng.choice(words)} {rng.choice(words)}a{rng.choice(words)}" for _ in range(4000)}
    assert set(brands_of(sorted(names))) == {None}


def test_iowas_largest_chains_are_found_whole():
    outlets = pl.read_csv(sample("iowa_outlets_2021.csv"))
    outlets = outlets.with_columns(brand=pl.Series(brands_of(outlets["name"])))
    for start in ("CASEY'S", "HY-VEE", "FAREWAY", "KUM & GO", "WALGREENS", "WAL-MART"):
        [brand] = outlets.filter(pl.col("name").str.starts_with(start))["brand"].unique()
        assert brand.startswith(start)
    assert outlets.filter(pl.col("name").str.starts_with("MAIN STREET"))["brand"].is_null().all()
