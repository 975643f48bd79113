"""One presenter words each result, for every way in."""

import openpyxl
import pytest

from service import call
from service.core.formatting import short_dollars
from service.core.presenters import presenters
from service.core.registry import OPERATIONS
from tests.support.chains import text_for_assistants
from tests.support.markets import bakery

AT_THE_EDGE = ["--add", "general@34.0660,-84.6780", "--add", "general@34.0665,-84.6775"]


def test_every_operation_has_a_presenter():
    assert set(presenters()) == set(OPERATIONS)


@pytest.mark.parametrize("command", ["what-if", "forecast", "capacity", "plan"])
def test_people_see_names_and_not_ids(run, command):
    quick = ["--effort", "quick"] * (command == "plan")
    shown = run(command, *AT_THE_EDGE, "--capacity-scale", "dc-east=0.3", *quick)
    assert "Norcross" in shown
    assert "New store in Acworth (2)" in shown
    assert not [word for word in ("dc-east", "dc-west", "new-0", "specialty:") if word in shown]


def test_an_added_store_keeps_its_id_and_any_name_that_it_was_given():
    here = {"lon": -84.6155, "lat": 34.0234}
    add = [here, here | {"name": "Town Center"}, here | {"id": "k9"}, {"lon": -80, "lat": 30}]
    stores = call("what_if", add=add)["stores"][-4:]
    assert [(store["id"], store["name"]) for store in stores] == [
        ("new-0", "New store in Kennesaw"),
        ("new-1", "Town Center"),
        ("k9", "k9"),
        ("new-2", "New store at 30.000, -80.000"),
    ]


def test_an_assistant_gets_the_ids_that_its_next_call_needs():
    text = text_for_assistants("what_if", add=[{"lon": -84.6155, "lat": 34.0234}])
    assert "|new-0|New store in Kennesaw|" in text
    assert "|dc-east|specialty:latam|" in text


def test_the_terminal_an_assistant_and_a_workbook_get_the_same_sentence(run, tmp_path):
    market = short_dollars(call("store_performance")["totals"]["market"])
    sentence = run("stores", "--export", tmp_path / "stores.xlsx").splitlines()[0]
    assert sentence.endswith(f"of a {market} market.")
    assert sentence in text_for_assistants("store_performance")
    assert openpyxl.load_workbook(tmp_path / "stores.xlsx")["in_words"]["A2"].value == sentence


def test_a_name_that_is_shown_can_be_typed(run):
    by_name = ["--remove", "avalon", "--capacity-scale", "Norcross:Latin American=0.5"]
    by_id = ["--remove", "s4", "--capacity-scale", "dc-east:specialty:latam=0.5"]
    assert run("what-if", *by_name, "--json") == run("what-if", *by_id, "--json")


def test_stores_of_one_name_are_told_apart_by_their_ids(run, tmp_path):
    market = ["--market", bakery(tmp_path / "twins")]
    rows = "id,name,lon,lat\nb11,Sweet Co,-93.69,41.51\nb12,Sweet Co,-93.68,41.51\n"
    (market[1] / "stores.csv").write_text(rows)
    shown = " ".join(run("what-if", "--remove", "b12", *market).split())
    assert "b11 Sweet Co open" in shown
    assert "b12 Sweet Co closed" in shown
    assert "their ids: b11, b12" in run("what-if", "--remove", "Sweet Co", *market, exits=2)
