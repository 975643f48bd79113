import json
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.core.operation import Context
from service.core.registry import OPERATIONS

HASH = (
    "mode=specialty&seg=latam&p=130,0.5,0.7,0.09,0.55,2.5,1.1,9,0.03"
    "&scn=general@33.92,-84.36|specialty@33.95,-84.2@1.5@latam+eastasia@Shop%20@%20#2"
    "&closed=s1,s3&cap=dc-east:specialty:*=2|dc-west:traditional=0.5&sel=13089022501&comp=0"
)


def load(link, **more):
    return OPERATIONS["load_view"]({"link": link} | more, Context()).model_dump(mode="json")


@pytest.mark.parametrize("start", ["", "#", "https://plan.example/?x=1#", "localhost:8000/#"])
def test_a_link_or_a_bare_hash_gives_arguments_and_a_view(start):
    found = load(start + HASH)
    assert found["dropped"] == []
    assert found["args"] == {
        "market": "atlanta",
        "base_spend": 130,
        "income_elasticity": 0.5,
        "child_boost": 0.7,
        "critical_mass": 0.09,
        "specialty_affinity": 0.55,
        "beta": 2.5,
        "alpha": 1.1,
        "max_km": 9,
        "outside_option": 0.03,
        "add": [
            {"type": "general", "lon": -84.36, "lat": 33.92, "segments": []},
            {"type": "specialty", "lon": -84.2, "lat": 33.95, "size": 1.5}
            | {"segments": ["latam", "eastasia"], "name": "Shop @ #2"},
        ],
        "remove": ["s1", "s3"],
        "capacity_scale": [
            {"dc": "dc-east", "category": "specialty:*", "factor": 2},
            {"dc": "dc-west", "category": "traditional", "factor": 0.5},
        ],
    }
    assert found["view"] == {
        "mode": "specialty",
        "segment": "latam",
        "selected": "13089022501",
        "competitors": False,
        "budget": None,
    }


def test_a_tenth_number_is_the_substitution_and_nine_leave_it_to_the_market():
    assert load("p=,,,,,1.5,,,,0")["args"]["substitution"] == 0
    nine = load("p=,,,,,1.5,,,")
    assert (nine["args"]["beta"], nine["dropped"]) == (1.5, [])
    assert "substitution" not in nine["args"]


def test_the_json_keys_hold_what_the_short_ones_cannot_and_win():
    store = {"type": "general", "lon": -84.3, "lat": 33.9, "name": "A|B", "dc": "dc-west"}
    keys = {"v": 1, "budget": "1e+07", "scn": "general@33.8,-84.4", "stores": json.dumps([store])}
    found = load(urlencode(keys | {"closed": "s1", "shut": '["s2"]'}))
    assert found["args"]["add"] == [store | {"segments": []}]
    assert (found["args"]["remove"], found["view"]["budget"], found["dropped"]) == (["s2"], 1e7, [])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("scn=general@-84.3,33.9", "swapped"),
        ("scn=kiosk@33.9,-84.3", "Unknown store type"),
        ("scn=specialty@36,-80", "no specialty demand"),
        ("scn=general@nan,1", "finite"),
        ("stores={", "JSON list"),
        ("stores=[null]", "should be an object"),
        ("p=1,2,3", "10 numbers"),
        ("p=,,,,,-1,,,", "beta"),
        ("cap=dc-east:fudge=2", "Unknown category"),
        ("mode=heat", "Unknown mode"),
        ("seg=mars", "Unknown segment"),
        ("sel=1", "Unknown zone"),
        ("budget=-5", "budget"),
        ("market=nowhere", "Unknown market"),
        ("closed=s2", "twice"),
        ("v=2", "version"),
        ("zoom=3", "not a key"),
    ],
)
def test_a_part_that_cannot_be_used_is_reported_and_the_rest_loads(bad, cause):
    found = load(f"closed=s1&{bad}")
    (dropped,) = found["dropped"]
    assert cause in dropped["reason"]
    assert dropped["part"].startswith(bad.split("=")[0])
    assert found["args"] == load("closed=s1")["args"]


def test_a_bad_item_in_a_link_is_dropped_and_the_others_load():
    found = load("scn=oops|general@33.9,-84.3|kiosk@33.9,-84.3&closed=gone,s2&p=x,,,,,3,,,")
    args = found["args"]
    assert (len(args["add"]), args["remove"], args["beta"]) == (1, ["s2"], 3)
    assert len(found["dropped"]) == 4


def test_a_link_cannot_choose_a_folder_but_the_caller_can(built_bakery):
    folder = str(built_bakery)
    assert load(urlencode({"market": folder}))["args"]["market"] == "atlanta"
    args = load("scn=@41.53,-93.66", market=folder)["args"]
    assert (args["market"], args["add"][0]["type"]) == (folder, "shop")


KEYS = ["scn", "p", "cap", "closed", "stores", "scales", "shut", "sel", "seg", "budget", "market"]
BITS = ["general", "specialty", "33.9,-84.3", "dc-east", "s1", "latam", "1e999", "0", "2", "null"]
VALUES = st.lists(st.sampled_from([*BITS, *'@|,:=[]{}"+*\0é']), max_size=9).map("".join)


@settings(deadline=None, max_examples=150)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_any_link_gives_arguments_that_run(keys):
    found = load(urlencode(keys))
    assert OPERATIONS["what_if"](found["args"], Context()).build == found["build"]


def test_a_plans_rules_are_arguments_of_find_sites():
    rules = {"require": ["general@13089022501"], "max_picks": 1, "max_store_loss": 0.5}
    found = load(urlencode({"rules": json.dumps(rules), "room": '{"by": "town"}'}))
    assert (found["rules"], found["view"]["room"], found["dropped"]) == (rules, {"by": "town"}, [])
    plan = OPERATIONS["find_sites"](found["args"] | found["rules"], Context())
    assert [pick.site for pick in plan.picks] == rules["require"]


@pytest.mark.parametrize(
    ("rules", "kept", "cause"),
    [
        ({"exclude": ["1", "13089022501"]}, {"exclude": ["13089022501"]}, "Unknown zone"),
        ({"require": ["kiosk@13089022501"]}, {}, "Unknown store type"),
        ({"costs": {"kiosk": 1, "general": "2M"}}, {"costs": {"general": 2e6}}, "store type"),
        ({"may_close": ["gone", "s1"]}, {"may_close": ["s1"]}, "Unknown store"),
        ({"min_closures": 1}, {}, "No store may close"),
        ({"imported_candidates": True}, {}, "no candidates"),
        ({"open_in_territories": ["Ada"]}, {}, "Unknown owner"),
        ({"capacity_options": [{"dc": "x", "category": "y", "weekly": 1, "cost": 1}]}, {}, "'x'"),
        ({"max_store_loss": 5}, {}, "share"),
        ({"scenario": "Lean"}, {}, "Unknown rule"),
    ],
)
def test_a_rule_that_cannot_be_used_is_reported_and_the_others_load(rules, kept, cause):
    found = load(urlencode({"rules": json.dumps(rules | {"max_picks": 3})}))
    (dropped,) = found["dropped"]
    assert cause in dropped["reason"]
    assert found["rules"] == kept | {"max_picks": 3}
