import pytest

from candy_engine import InputError
from tests.support.markets import BAKERY
from warehouse.market.settings import parse_settings


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "Upgrade"),
        ("format = 1", "", "format is needed"),
        ("cost = 300_000", "cost = ", "line 12"),
        ("cost = 300_000", "cots = 3", "Did you mean 'cost'"),
        ("cost = 300_000", "cost = -1", "cost of format 'shop'"),
        ("max_km = 5", "max_kms = 5", "Did you mean 'max_km'"),
        ('["cake"]', '["pie"]', "Unknown category 'pie'"),
        ('["cake"]', '"segments"', "the trade has none"),
        ("cake = 0.3", "cake = 0.7, pie = 0.7", "more than 1"),
        ("[formats.shop]", 'season = { "50-53" = 2 }\n[formats.shop]', "'50-53' is not a week"),
    ],
)
def test_a_mistake_in_market_toml_is_named(old, new, cause):
    with pytest.raises(InputError, match=f"market.toml: .*{cause}"):
        parse_settings(BAKERY.replace(old, new).encode())
