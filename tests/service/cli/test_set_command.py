import pytest

from service.cli.main import main
from tests.support.markets import bakery
from warehouse.market.home import find_market
from warehouse.market.inputs import read_inputs


def test_values_are_read_as_people_type_them_and_comments_stay(tmp_path):
    file = bakery(tmp_path / "town") / "market.toml"
    file.write_text("# ours\n" + file.read_text())
    market = ["--market", str(file.parent)]
    pairs = ["trade.margin=35%", "formats.shop.cost=$1.2M", "title=Our town", "formats.shop.rent=9"]
    assert main(["market", "set", *pairs, *market]) == 0
    assert main(["market", "set", "formats.shop.rent=", *market]) == 0
    settings = read_inputs(find_market(str(file.parent))).settings
    shop = settings.formats["shop"]
    assert (settings.trade.margin, shop.cost, shop.rent) == (0.35, 1.2e6, None)
    assert settings.title == "Our town"
    assert file.read_text().startswith("# ours\n")


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ("trade.margin=35", "margin"),
        ("trade.margn=0.3", "margn"),
        ("title.long=x", "is a value"),
        ("margin", "KEY=VALUE"),
    ],
)
def test_a_setting_that_cannot_be_used_changes_nothing(tmp_path, capsys, pair, cause):
    file = bakery(tmp_path / "town") / "market.toml"
    before = file.read_bytes()
    assert main(["market", "set", pair, "--market", str(file.parent)]) == 2
    assert cause in capsys.readouterr().err
    assert file.read_bytes() == before
