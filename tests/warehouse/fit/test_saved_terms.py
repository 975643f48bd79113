"""`[calibration.learned]` in market.toml, which people may edit."""

import pytest

from candy_engine import InputError
from tests.support.files import ROOT
from warehouse.market.settings import parse_settings

SAVED = (ROOT / "tests/data/fits/first-release.toml").read_text() + "\n[calibration.learned]\n"
PARKING = 'kind = "attribute", column = "parking"'


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ('terms = [{ kind = "parking" }]', "kind"),
        ('terms = [{ kind = "households", effect = 1 }]', "km"),
        (f'terms = [{{ {PARKING}, effect = "a lot" }}]', "effect"),
        (f"terms = [{{ {PARKING}, effect = nan }}]", "effect"),
        (f"terms = [{{ {PARKING}, usual = inf }}]", "usual"),
        (f"terms = [{{ {PARKING}, efect = 1 }}]", "efect"),
        (f"terms = [{{ {PARKING}, low = 2, high = 1 }}]", "low"),
        (f"terms = [{{ {PARKING}, spread = 0 }}]", "spread"),
        ('terms = "none"', "terms"),
        ("regions = [{ lon = -93, lat = 41 }]", "km"),
        ("regions = [{ lon = -93, lat = nan, km = 5 }]", "lat"),
        ("regions = [{ lon = -93, lat = 41, km = 5, effect = 900 }]", "effect"),
        ("brands = { acme = -1 }", "acme"),
        ("usual_sales = 0", "usual_sales"),
    ],
)
def test_damage_is_refused_with_the_key_that_has_it(damage, named):
    with pytest.raises(InputError, match=rf"^market\.toml: .*{named}"):
        parse_settings((SAVED + damage).encode())
